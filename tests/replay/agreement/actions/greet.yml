name: Greet
description: Says hello in three ways.
inputs:
  who: {description: A name., default: world}
outputs:
  words: {description: The greeting., value: "${{ steps.say.outputs.words }}"}
runs:
  using: composite
  steps:
    - id: say
      shell: bash
      run: |
        echo "words=hello ${{ inputs.who }}" >> "$GITHUB_OUTPUT"
        echo "GREETED=${{ inputs.who }}" >> "$GITHUB_ENV"
        echo "${GITHUB_ACTION_PATH##*/} [$OUTER]" >> "$TRACE"
