# Bisects when the default branch goes red, on a `/bisect` comment, and on the `bisect` label.
name: Bisect
on: # zizmor: ignore[dangerous-triggers] Code from forks never runs with write access.
  workflow_run:
    workflows: [CI] # The `name:` of each workflow to watch.
    types: [completed]
  issue_comment:
    types: [created]
  pull_request:
    types: [labeled]
permissions: {}
jobs:
  triage: # Takes seconds. A green run with no report to close ends here.
    if: >-
      github.event.workflow_run.head_branch == github.event.repository.default_branch
      && contains(fromJSON('["push", "schedule"]'), github.event.workflow_run.event)
      || contains(github.event.comment.body, '/bisect')
      || github.event.label.name == 'bisect'
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions: { actions: read, contents: read, issues: read, pull-requests: read }
    outputs:
      needed: ${{ steps.triage.outputs.needed }}
    steps:
      - id: triage
        uses: firstbad/firstbad/triage@v1
  bisect:
    needs: triage
    if: needs.triage.outputs.needed == 'true'
    concurrency: >-
      firstbad-${{ github.event.workflow_run.workflow_id || github.event.comment.id || github.event.number }}
      ${{ github.event.workflow_run.conclusion }}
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
