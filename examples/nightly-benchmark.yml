# Measures tonight's commit and the baseline commit on one runner, and bisects when a number moved.
# The first night only records the baseline. Comment `/bisect accept` on a slowdown to move it.
name: Nightly benchmark
on: # zizmor: ignore[dangerous-triggers] Code from forks never runs with write access.
  schedule:
    - cron: "23 2 * * *"
  workflow_dispatch:
  issue_comment:
    types: [created]
permissions: {}
jobs:
  benchmark:
    if: github.event_name != 'issue_comment' || contains(github.event.comment.body, '/bisect accept')
    concurrency: firstbad-benchmark
    runs-on: ubuntu-latest
    timeout-minutes: 180
    permissions:
      actions: read
      contents: read
      issues: write
      pull-requests: write
    steps:
      - id: firstbad
        uses: firstbad/firstbad@v1
        with:
          command: make benchmark # It writes the file below, with pytest-benchmark or hyperfine for example.
          metric-file: benchmark.json
      - if: always() && steps.firstbad.outputs.out != ''
        uses: actions/upload-artifact@v7
        with:
          name: benchmark-report
          path: ${{ steps.firstbad.outputs.out }}
