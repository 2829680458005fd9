"""Why a job gave no verdict at one commit."""

from enum import Enum

from firstbad.errors import Cause, FirstbadError, Untestable


class JobSkip(Enum):
    STEP_FAILED = Cause.SET_UP, "step `{step}` {ending}"
    EARLIER_CHECK_FAILED = Cause.SET_UP, "step `{earlier}` failed before `{step}` did"
    NO_FOLDER = Cause.NOT_STARTED, "the folder `{folder}` of step `{step}` is missing"
    BAD_ASSIGNMENT = Cause.SET_UP, "step `{step}` wrote {what} to GITHUB_ENV or GITHUB_OUTPUT"
    NO_CHECKOUT = Cause.CHECKOUT, "step `{step}` could not check out {what}"
    NO_ARTIFACT = Cause.SET_UP, "no job built the artifact `{name}`"
    TRANSFER_FAILED = Cause.SET_UP, "an artifact's {direction} failed: {output}"
    NEEDS_ITSELF = Cause.WORKFLOW, "job `{job}` needs itself"

    def reason(self, **values: object) -> Untestable:
        cause, text = self.value
        return Untestable(text.format(**values), cause)


def ending(code: int | None) -> str:
    return "ran out of time" if code is None else f"exited with {code}"


def bad_assignment(unended: str = "") -> ValueError:
    what = "a line that is neither NAME=value nor NAME<<END"
    return ValueError(f"a value for {unended:.60} that never ends" if unended else what)


def workflow_broken(error: FirstbadError) -> Untestable:
    return Untestable(error.cause.rstrip("."), Cause.WORKFLOW)


def in_earlier_job(job: str, reason: Untestable) -> Untestable:
    return Untestable(f"in job `{job}`, {reason}", reason.cause)
