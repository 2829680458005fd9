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
  bisect:
    if: >-
      github.event.workflow_run.head_branch == github.event.repository.default_branch
      || contains(github.event.comment.body, '/bisect')
      || github.event.label.name == 'bisect'
    concurrency: firstbad-${{ github.event.workflow_run.workflow_id || github.event.issue.number || github.event.number }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      actions: read
      contents: read
      issues: write
      pull-requests: write
    steps:
      - uses: firstbad/firstbad@v1
