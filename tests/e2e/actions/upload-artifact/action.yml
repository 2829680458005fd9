name: Stand-in for actions/upload-artifact
description: Copies a folder into E2E_ARTIFACTS. The first upload that matches E2E_LOSE fails, as on a lost runner.
inputs:
  name: { description: The artifact. }
  path: { description: A folder. }
  overwrite: { description: Ignored. }
  retention-days: { description: Ignored. }
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        if [[ -n $E2E_LOSE && $NAME == $E2E_LOSE ]] && mkdir "$E2E_ARTIFACTS/lost" 2>/dev/null; then exit 1; fi
        [[ -d $FOLDER ]] || exit 0
        staged=$(mktemp -d "$E2E_ARTIFACTS/.XXXXXX")
        cp -RL "$FOLDER/." "$staged"
        mv -T "$staged" "$E2E_ARTIFACTS/$NAME"
      env:
        NAME: ${{ inputs.name }}
        FOLDER: ${{ inputs.path }}
