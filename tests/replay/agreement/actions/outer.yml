name: Outer
description: Calls another local action.
inputs:
  who: {description: A name.}
outputs:
  words: {description: The greeting., value: "${{ steps.inner.outputs.words }}"}
runs:
  using: composite
  steps:
    - {id: inner, uses: ./greet, with: {who: "dear ${{ inputs.who }}"}}
    - {run: echo skipped >> "$TRACE", shell: bash, if: inputs.who == 'Bob'}
