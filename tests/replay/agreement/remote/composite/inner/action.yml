name: inner
description: Sets an output
inputs:
  who: {description: a name}
outputs:
  words: {description: a greeting, value: "${{ steps.say.outputs.words }}"}
runs:
  using: composite
  steps:
    - {id: say, run: 'echo "words=hi ${{ inputs.who }}" >> "$GITHUB_OUTPUT"', shell: bash}
