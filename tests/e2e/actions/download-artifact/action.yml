name: Stand-in for actions/download-artifact
description: Copies artifacts out of E2E_ARTIFACTS. As on GitHub, only several get a subfolder each.
inputs:
  name: { description: One artifact that must exist. }
  pattern: { description: Any number of artifacts. }
  path: { description: Where they go. }
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        shopt -s nullglob
        found=("$E2E_ARTIFACTS"/${NAME:-$PATTERN})
        ((${#found[@]})) || exit 0
        mkdir -p "$FOLDER"
        if ((${#found[@]} == 1)); then cp -R "${found[0]}/." "$FOLDER"; else cp -R "${found[@]}" "$FOLDER"; fi
      env:
        NAME: ${{ inputs.name }}
        PATTERN: ${{ inputs.pattern }}
        FOLDER: ${{ inputs.path }}
