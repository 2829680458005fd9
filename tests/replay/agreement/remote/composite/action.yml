name: composite
description: Uses another action of its repository, and a file of its own
inputs:
  who: {description: a name, default: Bob}
outputs:
  words: {description: a greeting, value: "${{ steps.inner.outputs.words }}"}
runs:
  using: composite
  steps:
    - {id: inner, uses: acme/kit/composite/inner@v1, with: {who: "${{ inputs.who }}"}}
    - run: test -f "$GITHUB_ACTION_PATH/action.yml" && echo "composite ${{ inputs.who }}" >> "$TRACE"
      shell: bash
