name: Stand-in for actions/setup-python
description: Names the Python that runs the tests.
inputs:
  python-version: { description: Ignored. }
  update-environment: { description: Must be false. }
outputs:
  python-path: { description: The interpreter., value: "${{ env.E2E_PYTHON }}" }
runs:
  using: composite
  steps:
    - shell: bash
      run: test "$UPDATE" = false
      env:
        UPDATE: ${{ inputs.update-environment }}
