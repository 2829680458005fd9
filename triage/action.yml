name: firstbad triage
description: Says in seconds, with nothing installed, whether an event gives firstbad anything to do.

inputs:
  token:
    description: Reads runs and earlier reports.
    default: ${{ github.token }}
  bot:
    description: "The login that firstbad posts as. Default: github-actions[bot]."

outputs:
  needed:
    description: "`false` when there is certainly nothing to do, and otherwise `true`."
    value: ${{ steps.triage.outputs.needed }}

runs:
  using: composite
  steps:
    - id: triage
      name: Is there anything to do?
      shell: bash
      run: python3 -I "$GITHUB_ACTION_PATH/triage.py" || echo needed=true >>"$GITHUB_OUTPUT"
      env:
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_BOT: ${{ inputs.bot }}
