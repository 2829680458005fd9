name: firstbad on the runner
description: firstbad with the runner's own software and no container, on Linux, macOS and Windows.

inputs:
  token:
    description: Reads runs and history, and posts the answer. Tested code never gets it.
    default: ${{ github.token }}
  workflow:
    description: "The workflow to replay, as a file name or a path. Default: the one that failed."
  job:
    description: "The job to replay, by its key or its name. Default: the one that failed."
  step:
    description: "The step to replay up to, by its id or its name. Default: the one that failed."
  matrix:
    description: "The matrix leg to replay, as KEY=VALUE, one a line. Default: the one that failed."
  command:
    description: A shell line to run in place of the job's test step.
  label:
    description: The pull request label that starts a search.
    default: bisect
  branches:
    description: "Branches whose red runs are bisected, as names or globs. Default: the default branch."
  ping:
    description: Mention the pull request's author in the comment. `true` or `false`.
  bot:
    description: "The login that the token posts as. Default: github-actions[bot]."
  good:
    description: "A commit that passes. Default: the last one that passed in CI."
  bad:
    description: "A commit that fails. Default: the failed run's."
  since:
    description: Start looking for a good commit at this date, such as 'last week'.
  find-fix:
    description: Find the commit that mended the check, after the failing `bad`. `true` or `false`.
  setup:
    description: Runs before the test. When it fails, the commit is untestable.
  overlay:
    description: Lay today's copy of this file over every commit. One a line.
  skip-step:
    description: Leave this step of the job out. One a line.
  as-of:
    description: "Install dependencies as published on this date. `commit`: on each commit's own."
  confirm:
    description: "Fresh runs each at the culprit and its parent. Default: 3."
  repeat:
    description: "Runs of a passing bad end before giving up. Default: 3."
  env:
    description: Given to every run, and stands in for secrets.NAME. One NAME=VALUE a line.
  reset:
    description: Restores outside state, such as a database, before each run.
  jobs:
    description: "Commits tested at once. Default: 1, with two installs at once."
  timeout:
    description: "Limit for one run. Default: none."
  budget:
    description: Limit for the whole search.
  max-runs:
    description: Limit on the number of runs.
  resume:
    description: Continue the last search of this check from its journal. `true` or `false`.
  flaky:
    description: Search statistically for an intermittent failure. `true` or `false`.
  confidence:
    description: "How sure a statistical search must be. Default: 0.99."
  metric:
    description: Judge the number in the regex's first group of the output.
  metric-file:
    description: Judge the numbers in a benchmark tool's result file.
  wall-time:
    description: Judge the command's duration. `true` or `false`.
  threshold:
    description: "A number past this is bad. Default: learn from the two ends."
  higher-is-better:
    description: A lower number is the regression. `true` or `false`.
  image:
    description: Judge the picture that the command writes here.
  baseline:
    description: "The right picture. Default: the good commit's."
  no-explain:
    description: Stop once the culprit is confirmed. `true` or `false`.
  allow-sudo:
    description: Let replayed steps use sudo on this machine. `true` or `false`.
  dry-run:
    description: Print the plan and run nothing. `true` or `false`.
  out:
    description: Where result, report, predicate and logs go.
  phase:
    description: "One part of a search that spans jobs: plan, bisect, report, round or probe."
    default: all
  plan:
    description: The `plan` output of the plan phase, for every later phase.
  runners:
    description: "How many commits the round phase chooses. Default: 16."
  commit:
    description: The commit that the probe phase tests, from the round's `commits`.
  journals:
    description: A folder of earlier jobs' journals, for the round, probe and bisect phases.

outputs:
  status:
    description: found, range, flaky, bad_passes, good_fails, gradual, unsupported or incomplete. Empty with no search.
    value: ${{ steps.firstbad.outputs.status }}
  culprit:
    description: The full id of the first bad commit, when the status is found.
    value: ${{ steps.firstbad.outputs.culprit }}
  parent:
    description: The full id of the culprit's parent, which passes.
    value: ${{ steps.firstbad.outputs.parent }}
  dependency:
    description: The release that runs showed to be at fault, as name==version.
    value: ${{ steps.firstbad.outputs.dependency }}
  result:
    description: The path of result.json.
    value: ${{ steps.firstbad.outputs.result }}
  comment-url:
    description: Where the answer was posted.
    value: ${{ steps.firstbad.outputs.comment-url }}
  out:
    description: The folder that holds the result, report, predicate and logs.
    value: ${{ steps.firstbad.outputs.out }}
  plan:
    description: From the plan phase, what later phases need. Empty when there is nothing to do.
    value: ${{ steps.firstbad.outputs.plan }}
  search:
    description: From the plan phase, `true` when there is code to run.
    value: ${{ steps.firstbad.outputs.search || steps.triage.outputs.needed == 'false' && 'false' || '' }}
  fork:
    description: From the plan phase, `true` when that code comes from a fork.
    value: ${{ steps.firstbad.outputs.fork || steps.triage.outputs.needed == 'false' && 'false' || '' }}
  commits:
    description: From the round phase, a JSON list of the commits to test next.
    value: ${{ steps.firstbad.outputs.commits }}

runs:
  using: composite
  steps:
    - id: triage
      name: Is there anything to do?
      if: inputs.phase == 'all' || inputs.phase == 'plan'
      shell: bash
      run: python3 -I "$GITHUB_ACTION_PATH/../triage/triage.py" || true
      env:
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_BOT: ${{ inputs.bot }}

    - id: python
      if: steps.triage.outputs.needed != 'false'
      uses: actions/setup-python@ece7cb06caefa5fff74198d8649806c4678c61a1 # v6.3.0
      continue-on-error: true # It has no build for some self-hosted runners. Their own Python may do.
      with:
        python-version: "3.11 - 3.14"
        update-environment: false

    - id: install
      name: Install firstbad
      if: steps.triage.outputs.needed != 'false'
      shell: bash
      run: |
        "${FOUND_PYTHON:-$(command -v python3 || echo python)}" -I "$GITHUB_ACTION_PATH/install.py"
      env:
        FOUND_PYTHON: ${{ steps.python.outputs.python-path }}

    - id: firstbad
      name: Run firstbad
      if: steps.triage.outputs.needed != 'false'
      shell: bash
      run: exec "$FIRSTBAD_PYTHON" -I -X utf8 -m firstbad action
      env:
        FIRSTBAD_PYTHON: ${{ steps.install.outputs.python }}
        MSYS2_ENV_CONV_EXCL: INPUT_ # Or bash on Windows rewrites inputs that look like paths.
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_WORKFLOW: ${{ inputs.workflow }}
        INPUT_JOB: ${{ inputs.job }}
        INPUT_STEP: ${{ inputs.step }}
        INPUT_MATRIX: ${{ inputs.matrix }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_LABEL: ${{ inputs.label }}
        INPUT_BRANCHES: ${{ inputs.branches }}
        INPUT_PING: ${{ inputs.ping }}
        INPUT_BOT: ${{ inputs.bot }}
        INPUT_GOOD: ${{ inputs.good }}
        INPUT_BAD: ${{ inputs.bad }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_FIND_FIX: ${{ inputs.find-fix }}
        INPUT_SETUP: ${{ inputs.setup }}
        INPUT_OVERLAY: ${{ inputs.overlay }}
        INPUT_SKIP_STEP: ${{ inputs.skip-step }}
        INPUT_AS_OF: ${{ inputs.as-of }}
        INPUT_CONFIRM: ${{ inputs.confirm }}
        INPUT_REPEAT: ${{ inputs.repeat }}
        INPUT_ENV: ${{ inputs.env }}
        INPUT_RESET: ${{ inputs.reset }}
        INPUT_JOBS: ${{ inputs.jobs }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_BUDGET: ${{ inputs.budget }}
        INPUT_MAX_RUNS: ${{ inputs.max-runs }}
        INPUT_RESUME: ${{ inputs.resume }}
        INPUT_FLAKY: ${{ inputs.flaky }}
        INPUT_CONFIDENCE: ${{ inputs.confidence }}
        INPUT_METRIC: ${{ inputs.metric }}
        INPUT_METRIC_FILE: ${{ inputs.metric-file }}
        INPUT_WALL_TIME: ${{ inputs.wall-time }}
        INPUT_THRESHOLD: ${{ inputs.threshold }}
        INPUT_HIGHER_IS_BETTER: ${{ inputs.higher-is-better }}
        INPUT_IMAGE: ${{ inputs.image }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_NO_EXPLAIN: ${{ inputs.no-explain }}
        INPUT_ALLOW_SUDO: ${{ inputs.allow-sudo }}
        INPUT_DRY_RUN: ${{ inputs.dry-run }}
        INPUT_OUT: ${{ inputs.out }}
        INPUT_PHASE: ${{ inputs.phase }}
        INPUT_PLAN: ${{ inputs.plan }}
        INPUT_RUNNERS: ${{ inputs.runners }}
        INPUT_COMMIT: ${{ inputs.commit }}
        INPUT_JOURNALS: ${{ inputs.journals }}
