name: firstbad
description: Find the commit that broke the build, prove it, and comment on its pull request.
branding:
  icon: git-commit
  color: red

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
  culprit:
    description: The full id of the first bad commit, when the status is found.
  parent:
    description: The full id of the culprit's parent, which passes.
  dependency:
    description: The release that runs showed to be at fault, as name==version.
  result:
    description: The path of result.json.
  comment-url:
    description: Where the answer was posted.
  out:
    description: The folder that holds the result, report, predicate and logs.
  plan:
    description: From the plan phase, what later phases need. Empty when there is nothing to do.
  search:
    description: From the plan phase, `true` when there is code to run.
  fork:
    description: From the plan phase, `true` when that code comes from a fork.
  commits:
    description: From the round phase, a JSON list of the commits to test next.

runs:
  using: docker
  image: Dockerfile
