# bisect.yml with three rounds in front of the search. A round of n runners divides the range by n + 1.
# Each job passes its journal on as an artifact. examples/fan-out.yml calls this file.
# `$/host` is the action in this file's own repository, at the same commit.
name: Bisect across runners
on:
  workflow_call:
    inputs:
      runners:
        description: Commits tested in each round, each on a runner of its own.
        type: number
        default: 16
      runs-on:
        description: The label of the runners. Jobs are isolated only when each gets a new machine.
        type: string
        default: ubuntu-latest
      budget:
        description: Limit for the bisect job's search, in seconds.
        type: string
        default: "20400" # 20 minutes short of the job's own limit.
      workflow:
        description: "The workflow to replay. Default: the one that failed."
        type: string
      job:
        description: "The job to replay. Default: the one that failed."
        type: string
      command:
        description: A shell line to run in place of the job's test step.
        type: string
      setup:
        description: Runs before the test. When it fails, the commit is untestable.
        type: string
      good:
        description: "A commit that passes. Default: the last one that passed in CI."
        type: string
      bad:
        description: "A commit that fails. Default: the failed run's."
        type: string
      label:
        description: "The pull request label that starts a search. Default: bisect."
        type: string
      ping:
        description: Mention the pull request's author in the comment, when `true`.
        type: string
      branches:
        description: "Branches whose red runs are bisected. Default: the default branch."
        type: string
      env:
        description: NAME=VALUE lines for every run. Not for secrets.
        type: string
      overlay:
        description: Files whose copy from the bad commit is laid over every commit, one a line.
        type: string
      reset:
        description: Restores outside state before each run.
        type: string
      timeout:
        description: Limit for one run, in seconds.
        type: string
      confirm:
        description: "Fresh runs each at the culprit and its parent. Default: 3."
        type: string
      jobs:
        description: "Commits tested at once on one runner. Default: 1."
        type: string
      skip-step:
        description: Steps of the job to leave out, one a line.
        type: string
      as-of:
        description: "Install dependencies as published on this date. `commit`: on each commit's own."
        type: string
      no-explain:
        description: Stop once the culprit is confirmed, when `true`.
        type: string
    outputs:
      status:
        description: The status of the search. Empty with no search.
        value: ${{ jobs.report.outputs.status }}
      culprit:
        description: The full id of the first bad commit.
        value: ${{ jobs.report.outputs.culprit }}
      parent:
        description: The full id of its parent.
        value: ${{ jobs.report.outputs.parent }}
      dependency:
        description: The release that runs showed to be at fault, as name==version.
        value: ${{ jobs.report.outputs.dependency }}
      comment-url:
        description: Where the answer was posted.
        value: ${{ jobs.report.outputs.comment-url }}
permissions: {}
jobs:
  plan: # Decides who may ask, what to run and where to answer. Runs no project code.
    runs-on: ${{ inputs.runs-on }}
    timeout-minutes: 20
    permissions:
      actions: read
      contents: read
      issues: write # To acknowledge a request.
      pull-requests: write
    outputs: # Not an artifact, which tested code could replace.
      plan: ${{ steps.firstbad.outputs.plan }}
      search: ${{ steps.firstbad.outputs.search }}
    steps:
      - id: firstbad
        uses: $/host
        with:
          phase: plan
          workflow: ${{ inputs.workflow }}
          job: ${{ inputs.job }}
          command: ${{ inputs.command }}
          setup: ${{ inputs.setup }}
          good: ${{ inputs.good }}
          bad: ${{ inputs.bad }}
          label: ${{ inputs.label }}
          branches: ${{ inputs.branches }}
          env: ${{ inputs.env }}
          overlay: ${{ inputs.overlay }}
          skip-step: ${{ inputs.skip-step }}
          as-of: ${{ inputs.as-of }}
          reset: ${{ inputs.reset }}
          timeout: ${{ inputs.timeout }}
          confirm: ${{ inputs.confirm }}
          jobs: ${{ inputs.jobs }}
          no-explain: ${{ inputs.no-explain }}

  round-1: # Chooses the commits. The first round also proves that the two ends differ.
    needs: plan
    if: ${{ !cancelled() && needs.plan.outputs.search == 'true' }}
    runs-on: ${{ inputs.runs-on }}
    continue-on-error: true
    permissions:
      contents: read
    outputs:
      commits: ${{ steps.firstbad.outputs.commits }}
    steps: &round
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: firstbad-journal-*
          path: ${{ runner.temp }}/journals
      - id: firstbad
        uses: $/host
        with:
          phase: round
          plan: ${{ needs.plan.outputs.plan }}
          journals: ${{ runner.temp }}/journals
          runners: ${{ inputs.runners }}
          out: ${{ runner.temp }}/firstbad
          command: ${{ inputs.command }}
          setup: ${{ inputs.setup }}
          env: ${{ inputs.env }}
          overlay: ${{ inputs.overlay }}
          skip-step: ${{ inputs.skip-step }}
          as-of: ${{ inputs.as-of }}
          reset: ${{ inputs.reset }}
          timeout: ${{ inputs.timeout }}
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: firstbad-journal-${{ github.job }}
          path: ${{ runner.temp }}/firstbad
          overwrite: true
          retention-days: 7

  probe-1:
    needs: [plan, round-1]
    if: ${{ !cancelled() && contains(needs.round-1.outputs.commits, '"') }} # The list is not empty.
    runs-on: ${{ inputs.runs-on }}
    continue-on-error: true # What a lost runner should have tested stays a suspect, for a later job.
    strategy:
      fail-fast: false
      matrix:
        commit: ${{ fromJSON(needs.round-1.outputs.commits || '[]') }}
    permissions:
      contents: read
    steps: &probe
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: firstbad-journal-*
          path: ${{ runner.temp }}/journals
      - uses: $/host
        with:
          phase: probe
          plan: ${{ needs.plan.outputs.plan }}
          journals: ${{ runner.temp }}/journals
          commit: ${{ matrix.commit }}
          out: ${{ runner.temp }}/firstbad
          command: ${{ inputs.command }}
          setup: ${{ inputs.setup }}
          env: ${{ inputs.env }}
          overlay: ${{ inputs.overlay }}
          skip-step: ${{ inputs.skip-step }}
          as-of: ${{ inputs.as-of }}
          reset: ${{ inputs.reset }}
          timeout: ${{ inputs.timeout }}
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: firstbad-journal-${{ github.job }}-${{ matrix.commit }}
          path: ${{ runner.temp }}/firstbad
          overwrite: true
          retention-days: 7

  round-2:
    needs: [plan, probe-1]
    if: ${{ !cancelled() && needs.plan.outputs.search == 'true' }}
    runs-on: ${{ inputs.runs-on }}
    continue-on-error: true
    permissions:
      contents: read
    outputs:
      commits: ${{ steps.firstbad.outputs.commits }}
    steps: *round

  probe-2:
    needs: [plan, round-2]
    if: ${{ !cancelled() && contains(needs.round-2.outputs.commits, '"') }}
    runs-on: ${{ inputs.runs-on }}
    continue-on-error: true
    strategy:
      fail-fast: false
      matrix:
        commit: ${{ fromJSON(needs.round-2.outputs.commits || '[]') }}
    permissions:
      contents: read
    steps: *probe

  round-3:
    needs: [plan, probe-2]
    if: ${{ !cancelled() && needs.plan.outputs.search == 'true' }}
    runs-on: ${{ inputs.runs-on }}
    continue-on-error: true
    permissions:
      contents: read
    outputs:
      commits: ${{ steps.firstbad.outputs.commits }}
    steps: *round

  probe-3:
    needs: [plan, round-3]
    if: ${{ !cancelled() && contains(needs.round-3.outputs.commits, '"') }}
    runs-on: ${{ inputs.runs-on }}
    continue-on-error: true
    strategy:
      fail-fast: false
      matrix:
        commit: ${{ fromJSON(needs.round-3.outputs.commits || '[]') }}
    permissions:
      contents: read
    steps: *probe

  bisect: # Finishes what lost runners left, and confirms the culprit.
    needs: [plan, probe-3]
    if: ${{ !cancelled() && needs.plan.outputs.search == 'true' }}
    runs-on: ${{ inputs.runs-on }}
    timeout-minutes: 360
    permissions:
      contents: read
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: firstbad-journal-*
          path: ${{ runner.temp }}/journals
      - uses: $/host
        with:
          phase: bisect
          plan: ${{ needs.plan.outputs.plan }}
          journals: ${{ runner.temp }}/journals
          out: ${{ runner.temp }}/firstbad
          budget: ${{ inputs.budget }}
          command: ${{ inputs.command }}
          setup: ${{ inputs.setup }}
          env: ${{ inputs.env }}
          overlay: ${{ inputs.overlay }}
          skip-step: ${{ inputs.skip-step }}
          as-of: ${{ inputs.as-of }}
          reset: ${{ inputs.reset }}
          timeout: ${{ inputs.timeout }}
          confirm: ${{ inputs.confirm }}
          jobs: ${{ inputs.jobs }}
          no-explain: ${{ inputs.no-explain }}
      - if: always()
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: firstbad-result
          path: ${{ runner.temp }}/firstbad
          overwrite: true

  report: # Checks the result against the plan, and posts it. Runs no project code.
    needs: [plan, bisect]
    if: always() && needs.plan.outputs.plan != ''
    runs-on: ${{ inputs.runs-on }}
    timeout-minutes: 20
    permissions:
      actions: read
      contents: read
      issues: write
      pull-requests: write
    outputs:
      status: ${{ steps.firstbad.outputs.status }}
      culprit: ${{ steps.firstbad.outputs.culprit }}
      parent: ${{ steps.firstbad.outputs.parent }}
      dependency: ${{ steps.firstbad.outputs.dependency }}
      comment-url: ${{ steps.firstbad.outputs.comment-url }}
    steps:
      - if: needs.plan.outputs.search == 'true'
        uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        continue-on-error: true # A missing result is reported as incomplete.
        with:
          name: firstbad-result
          path: ${{ runner.temp }}/firstbad
      - id: firstbad
        uses: $/host
        with:
          phase: report
          plan: ${{ needs.plan.outputs.plan }}
          out: ${{ runner.temp }}/firstbad
          label: ${{ inputs.label }}
          ping: ${{ inputs.ping }}
