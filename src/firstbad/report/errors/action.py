"""What the action, a `/bisect` comment and `--from-run` cannot work with."""

from collections.abc import Callable

from firstbad.errors import FirstbadError


def _error(*sentences: str) -> Callable[..., FirstbadError]:
    """The function's keyword arguments fill in the sentences."""
    return lambda **values: FirstbadError(*(sentence.format(**values) for sentence in sentences))


_CHECK_EVENT = "Check GITHUB_EVENT_PATH."
_SAME_VERSION = "Set `plan` to the `plan` output of the plan phase, run with the same version of firstbad."
_WHAT_TO_SUPPLY = (
    "Name a failing test with `/bisect test=ID`, or a failed run with `/bisect RUN_URL`, "
    "or give the workflow a `command` input."
)
_NAME_THE_CHECK = "Give the action a `command`, or `workflow` and `job`."
_OTHER_JOB = "Name a job that failed, or another run."

# The runner and the inputs.
not_on_a_runner = _error(
    "{name} is not set: `firstbad action` is for GitHub Actions.", "From a terminal, use `firstbad run`."
)
bad_api_url = _error("GITHUB_API_URL is no web address.", "Leave it as the runner sets it.")
unreadable_event = _error("The event in {path} cannot be read: {error}.", _CHECK_EVENT)
partial_event = _error("The event is not a whole `{event}` payload: {missing}.", _CHECK_EVENT)
bad_matrix = _error("`matrix` takes KEY=VALUE, one a line, not {text!r}.")
bad_ping = _error("`ping` takes true or false, not {text!r}.")
bad_phase = _error("`phase` takes one of {phases}, not {text!r}.")
bad_runners = _error("`runners` takes a whole number from 1 to {most}, not {text!r}.")
no_commit_to_probe = _error("The probe phase needs a `commit`.", "Give it one of the round's `commits`.")
not_a_plan = _error("`plan` is not a plan.", _SAME_VERSION)
damaged_plan = _error("The plan is damaged.", _SAME_VERSION)

# The arguments of `/bisect`.
long_command = _error("The command is longer than {most:,} characters.")
accept_with_arguments = _error("`accept` takes no other arguments.")
link_with_bad = _error("A run's URL and `bad=` do not go together.")
unknown_word = _error("`{word}` is not an argument.", "Put quotes around a value with spaces.")
unknown_key = _error("`{key}=` is not an argument.", "A comment cannot give a command to run.")
repeated_key = _error("`{key}=` is given twice.")

# What to search.
no_job_failed = _error("No job failed in run {run}.", _OTHER_JOB)
run_was_cancelled = _error("Run {run} was cancelled, and no job of it ran out of time.", _OTHER_JOB)
job_did_not_fail = _error("The job `{job}` did not fail in run {run}.", _OTHER_JOB)
no_such_job = _error("No workflow has a job `{job}`.", _NAME_THE_CHECK)
no_test_job = _error("No workflow has a job that runs tests.", _NAME_THE_CHECK)
branch_is_green = _error("`{branch}` is green, so it is not known what to check.", _WHAT_TO_SUPPLY)
no_finished_run = _error(
    "GitHub lists no run of `{branch}` that passed or failed, so it is not known what to check.",
    _WHAT_TO_SUPPLY,
)
foreign_run = _error("That run belongs to `{repository}`.", "Give a run of this repository.")
no_command = _error("That search ran a `command`, and this workflow has none.", _WHAT_TO_SUPPLY)
no_benchmark = _error(
    "This workflow does not know how to measure the benchmark.",
    "Add the `issue_comment` trigger to the benchmark's own workflow.",
)
no_slowdown = _error(
    "There is no slowdown to accept here.", "Write `/bisect accept` on the issue that reports one."
)
flaky_without_tests = _error(
    "`flaky` is for tests, and this workflow judges a number or a picture.", "Leave it out."
)
no_own_commits = _error(
    "The pull request has no commits of its own on top of its base.",
    "Name the ends: `/bisect good=REF bad=REF`.",
)

# The bisect job's result, as the report phase reads it.
RUN_BISECT_AGAIN = "Look at the bisect job's log, and run it again."
no_result = _error("The bisect job left no result.")
large_result = _error("The bisect job's result is larger than {mebibytes} MiB.")
result_not_json = _error("The bisect job's result is not JSON.")
outside_range = _error("The bisect job's result names a commit outside the planned range, so it was refused.")
false_parent = _error("The bisect job's result gives its culprit a false parent, so it was refused.")

# `--from-run`.
not_a_run_link = _error(
    "`{url}` is not the address of a run.", "It ends in `/OWNER/REPOSITORY/actions/runs/NUMBER`."
)
commit_not_fetched = _error("This clone lacks the run's commit.", "Fetch it with `git fetch origin {sha}`.")
unreadable_run = _error(
    "Run {run} of {repository} cannot be read ({status}).",
    "Check the address. For a private repository, and for logs, set GH_TOKEN to a token that can read Actions.",
)


class NothingToReplay(FirstbadError):
    """A run is red, and no search could say why. That is no failure of our own job."""


class RunnerFailure(NothingToReplay):
    """A job failed outside the project's own steps."""

    def __init__(self, cause: str, *next_steps: str) -> None:
        super().__init__(f"{cause} No commit is blamed.", "Run the job again.", *next_steps)


def workflow_refused(path: str, run: int) -> NothingToReplay:
    return NothingToReplay(
        f"Run {run} failed before any job of {path} started, so nothing can be replayed.",
        "The run's page says why. See whether the file was edited.",
    )


def no_runner(job: str) -> RunnerFailure:
    return RunnerFailure(
        f"The job `{job}` never got a runner.",
        "If that keeps happening, check its `runs-on` and the account's spending limit.",
    )


def service_failed(job: str, step: str) -> RunnerFailure:
    return RunnerFailure(
        f"The job `{job}` failed in `{step}`, a step that only fetches or sends files.",
        "If it fails again, check that step's inputs, its token and the account's storage.",
    )


def runner_lost(job: str) -> RunnerFailure:
    return RunnerFailure(
        f"The job `{job}` lost its runner.",
        "If that keeps happening, see whether the job runs out of memory.",
    )


def runner_step_failed(job: str, step: str) -> RunnerFailure:
    return RunnerFailure(
        f"The job `{job}` failed in `{step}`, a step that the runner adds.",
        "If it fails again, check the images and actions that the workflow names.",
    )


def pull_failed(job: str) -> RunnerFailure:
    return RunnerFailure(f"The job `{job}` failed because the runner could not pull an image.")


def bad_value(key: str, value: str) -> FirstbadError:
    wanted = {"job": "a job's name", "test": "a test's id"}.get(key, "a commit, branch or tag")
    return FirstbadError(f"`{key}=` takes {wanted}, not `{value}`.")
