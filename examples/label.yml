# Bisects a pull request's own commits when it gets the `bisect` label, then takes the label off.
name: Bisect a pull request
on:
  pull_request:
    types: [labeled]
permissions: {}
jobs:
  bisect:
    if: github.event.label.name == 'bisect'
    concurrency: firstbad-${{ github.event.number }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      actions: read
      contents: read
      issues: write
      pull-requests: write
    steps:
      - id: firstbad
        uses: firstbad/firstbad@v1
      - if: always() && steps.firstbad.outputs.out != ''
        uses: actions/upload-artifact@v7
        with:
          name: firstbad
          path: ${{ steps.firstbad.outputs.out }}
