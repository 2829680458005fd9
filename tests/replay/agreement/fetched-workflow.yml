on: push
jobs:
  test:
    uses: acme/kit/.github/workflows/shared.yml@v1
    with: {number: 7}
    secrets: inherit
