"""How a job ended, where its conclusion does not say: out of time, or by a failure of the runner."""

import re
from collections.abc import Sequence

from firstbad.frameworks import read_failure
from firstbad.github.api import Api
from firstbad.github.logs import failed_step_output
from firstbad.github.types import FAILED, RunJob
from firstbad.report.errors import action as errors
from firstbad.workflow.jobs.legs import Leg
from firstbad.workflow.jobs.names import legs_named, steps_named
from firstbad.workflow.steps.actions import is_incidental, moves_files
from firstbad.workflow.syntax.model import StepDefinition

DEFAULT_LIMIT = 360 * 60
MOST_ANNOTATED = 5  # Each is one request.
_RUNNER_STEPS = re.compile(
    r"(Set up|Complete) (job|runner)|(Initialize|Stop) containers|Create custom image"
    r"|Pull \S+|Build \S+/\S+@\S+|(Pre|Post) .+"
)
_OUT_OF_TIME = re.compile(r"exceeded the maximum execution time of")
_CALLED_OFF = re.compile(r"was canceled by|higher priority waiting request|while awaiting a runner")
_GONE = re.compile(r"has received a shutdown signal|lost communication with the server")
_RUNNER_GONE = re.compile(rf"##\[error\].{{0,200}}({_GONE.pattern})")
_NOT_STARTED = re.compile(r"job was not (started|acquired)")
_PULL_FAILED = re.compile(r"##\[error\]Docker (pull|login for \S+) failed")
_EXITED = re.compile(r"##\[error\]Process completed with exit code")
LAST_LINES = 4  # Of a step. Trouble further up may have been overcome.
_TROUBLE = (
    r"toomanyrequests|too many requests|rate limit|internal server error|bad gateway|service unavailable"
    r"|gateway time-?out|(response|status|status code):? (429|50\d)\b|(i/o|handshake|request) timeout"
    r"|timeout exceeded|connection reset|ECONNRESET|ETIMEDOUT|EAI_AGAIN|socket hang up"
)
_NETWORK_TROUBLE = re.compile(_TROUBLE, re.IGNORECASE)
_REGISTRY_TROUBLE = re.compile(
    r"toomanyrequests: |(Error response from daemon: |error pulling image|failed to resolve source metadata)"
    rf".{{0,500}}({_TROUBLE})",
    re.IGNORECASE,
)
_USES_A_SERVICE = re.compile(r"[/-]cache(/|$)|[/-]login|^codecov/codecov-action|^coverallsapp/")
_COMMITS_FAULT = re.compile(
    r"##\[error\].{0,200}(No files were found|Artifact not found|for submodule path|not our ref|invalid path)"
)


def out_of_time(api: Api, legs: Sequence[Leg], jobs: Sequence[RunJob]) -> list[RunJob]:
    """GitHub lists them as cancelled, like those that a person, a newer run or a failed sibling stopped."""

    def share_of_limit(job: RunJob) -> float:
        seconds = job.seconds and job.seconds + 1  # Both times are cut to whole seconds.
        return seconds / (time_limit(legs_named(legs, job.name)) or DEFAULT_LIMIT)

    found = []
    cancelled = sorted((job for job in jobs if job.cancelled), key=share_of_limit, reverse=True)
    for number, job in enumerate(cancelled):
        said = " ".join(api.annotations(job.id)) if number < MOST_ANNOTATED else ""
        has_run = job.steps or job.runner
        if _OUT_OF_TIME.search(said) or (
            has_run and share_of_limit(job) >= 1 and not _CALLED_OFF.search(said)
        ):
            found.append(job)
    return found


def time_limit(legs: Sequence[Leg]) -> float | None:
    return min(filter(None, (leg.timeout for leg in legs)), default=None)


def runner_failure(api: Api, legs: Sequence[Leg], job: RunJob, log: str) -> errors.RunnerFailure | None:
    """None when one of the job's own steps failed, or may have. `legs` are those with the job's name."""
    if _RUNNER_GONE.search(log):
        return errors.runner_lost(job.name)
    if not (log or any(step.conclusion in FAILED for step in job.steps)):
        said = "" if job.had_no_runner else " ".join(api.annotations(job.id))
        if job.had_no_runner or _NOT_STARTED.search(said):
            return errors.no_runner(job.name)
        if _GONE.search(said):
            return errors.runner_lost(job.name)
    names = [step.name for step in job.steps]
    at = next((at for at, step in enumerate(job.steps) if step.conclusion in (*FAILED, "cancelled")), None)
    if at is None:
        return errors.runner_lost(job.name) if names and not _EXITED.search(log) else None
    if _is_runners(legs, names[at], names[:at]):
        return errors.runner_step_failed(job.name, names[at])
    output = failed_step_output(log, *job.step_times[at] if job.step_times else ())
    ending = "\n".join(output.strip().split("\n")[-LAST_LINES:])
    written = [leg.job.steps[index] for leg in legs for index in steps_named(leg, names[at])]
    if written and all(_was_let_down(step, ending) for step in written) and not _COMMITS_FAULT.search(log):
        return errors.service_failed(job.name, names[at])
    if _REGISTRY_TROUBLE.search(ending) and not read_failure(output).tests:
        return errors.pull_failed(job.name)
    return errors.pull_failed(job.name) if _PULL_FAILED.search(log) and not _EXITED.search(log) else None


def _was_let_down(step: StepDefinition, ending: str) -> bool:
    """By a service. An action that installs or reports can also fail for the code, so its last lines decide."""
    if not is_incidental(step) and not moves_files(step):
        return False
    return bool(moves_files(step) or _USES_A_SERVICE.search(step.action) or _NETWORK_TROUBLE.search(ending))


def _is_runners(legs: Sequence[Leg], name: str, earlier: Sequence[str]) -> bool:
    """A workflow's own step may be called `Pull images` or `Post results`."""
    if name.startswith("Post ") and {name[5:], f"Pre {name[5:]}"} & set(earlier):
        return True
    if not _RUNNER_STEPS.fullmatch(name):
        return False
    if name.startswith(("Pull ", "Build ", "Pre ", "Post ")):
        comes_first = not name.startswith("Post ") and all(map(_RUNNER_STEPS.fullmatch, earlier))
        if not (comes_first or any(leg.job.steps for leg in legs)):
            return False
        return not any(_has_step(leg, name) for leg in legs)
    return True


def _has_step(leg: Leg, name: str) -> bool:
    """A name that is all one expression fits any name, so it shows nothing."""
    return any(not leg.job.steps[at].text("name").startswith("${{") for at in steps_named(leg, name))
