on:
  workflow_call:
    inputs:
      word: {type: string, default: plain}
      number: {type: number}
jobs:
  unit:
    runs-on: ubuntu-latest
    steps:
      - run: echo "shared ${{ inputs.word }} ${{ inputs.number }}" >> "$TRACE"
      - {name: Test, run: 'echo "secret ${{ secrets.KEY }}" >> "$TRACE"'}
