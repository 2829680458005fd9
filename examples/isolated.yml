# The triggers of bisect.yml, in three jobs. Tested code runs in one that cannot write, so forks can be bisected.
name: Bisect
on: # zizmor: ignore[dangerous-triggers] Tested code runs in a job that cannot write.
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
    uses: firstbad/firstbad/.github/workflows/bisect.yml@v1
