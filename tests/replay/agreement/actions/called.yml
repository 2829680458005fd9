on:
  workflow_call:
    inputs:
      version: {type: string}
      quick: {type: boolean, default: true}
jobs:
  unit:
    runs-on: ubuntu-latest
    steps:
      - {run: echo quick >> "$TRACE", if: inputs.quick}
      - {name: Test, run: 'echo "${{ inputs.version }} ${{ secrets.KEY }}" >> "$TRACE"'}
