# For long ranges and slow tests: each round tests 16 commits on 16 runners. Three rounds narrow 4,000 commits.
name: Bisect
on: # zizmor: ignore[dangerous-triggers] Tested code runs in jobs that cannot write.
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
      && contains(fromJSON('["push", "schedule"]'), github.event.workflow_run.event)
      || contains(github.event.comment.body, '/bisect')
      || github.event.label.name == 'bisect'
    concurrency: >-
      firstbad-${{ github.event.workflow_run.workflow_id || github.event.comment.id || github.event.number }}
      ${{ github.event.workflow_run.conclusion }}
    permissions:
      actions: read
      contents: read
      issues: write
      pull-requests: write
    uses: firstbad/firstbad/.github/workflows/fan-out.yml@v1
    with:
      runners: 16
