# Bisects in the failing job itself, with the software that the job has set up. The whole job gets write access.
name: CI
on:
  push:
    branches: [main]
permissions: {}
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      actions: read
      contents: read
      issues: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Test
        run: make test
      - id: firstbad
        if: failure()
        uses: firstbad/firstbad/host@v1
      - if: always() && steps.firstbad.outputs.out != ''
        uses: actions/upload-artifact@v7
        with:
          name: firstbad-${{ github.job }}-${{ strategy.job-index }}
          path: ${{ steps.firstbad.outputs.out }}
