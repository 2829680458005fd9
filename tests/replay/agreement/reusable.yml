on: push
jobs:
  version:
    runs-on: ubuntu-latest
    outputs: {number: "${{ steps.read.outputs.number }}"}
    steps:
      - {id: read, run: echo number=7 >> "$GITHUB_OUTPUT"}
  test:
    needs: version
    uses: ./.github/workflows/called.yml
    with: {version: "${{ needs.version.outputs.number }}"}
    secrets: inherit
