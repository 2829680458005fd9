"""Notes about a replay, lines for its log, and comments for its script."""

from collections.abc import Sequence
from enum import Enum

from firstbad.model import short
from firstbad.report.messages.plan import Decision, Handling, because

MAX_OFFERED_JOBS = 12


class ReplayNote(Enum):
    OTHER_SYSTEM = "The job is written for {wanted}, and ran on {system}."
    OTHER_LEGS = "`--matrix KEY=VALUE` chooses another of the job's {count} legs."
    LATER_STEPS = "No step after `{step}` runs, unless `--step` names it."
    # For the log.
    JOB = "=== Job {job}"
    NO_CONTAINER = "{error.cause} Running the command on this machine."
    GOING_ON = "That step {ending}, which is not the failure being hunted. Going on."
    # For the script.
    SCRIPT_JOB = "Job {job}"
    SCRIPT_EXPECTS = "The job's {setting} must be provided by this machine."
    SCRIPT_REFUSED = "This job cannot be replayed."

    def words(self, **values: object) -> str:
        return self.value.format(**values)


def replayed(job: str, path: str, source: str | None, step: str | None) -> str:
    """Without a `source` commit, each commit used its own workflow."""
    whose = f"{short(source)}'s" if source else "each commit's own copy of"
    return f"Replayed job `{job}` from {whose} {path}{f', up to step `{step}`' if step else ''}."


def other_jobs(keys: Sequence[str]) -> str:
    more = ", ..." if len(keys) > MAX_OFFERED_JOBS else "."
    return f"`--job` chooses another job: {', '.join(keys[:MAX_OFFERED_JOBS])}{more}"


def step_heading(label: str, decision: Decision) -> str:
    return f"--- {label}: {', '.join(filter(None, (decision.handling, because(decision))))}"


def left_out_of_script(label: str, decision: Decision) -> str:
    expected = "expected of this machine: " if decision.handling is Handling.PROVIDED else ""
    return f"{label} ({expected}{because(decision)})"
