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
      - uses: firstbad/firstbad@v1
