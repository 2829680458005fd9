"""A job whose test must be named, and steps that cannot be skipped."""

from collections.abc import Sequence

from firstbad.errors import FirstbadError, Unsupported
from firstbad.report.errors.workflows import MAX_OFFERED
from firstbad.report.messages.plan import Advice


def no_known_check(job: str, labels: Sequence[str]) -> Unsupported:
    """`labels` are those of the steps that could be named."""
    cause = f"No step of job `{job}` is known to be a check, and an unknown one may publish."
    if not labels:
        return Unsupported(f"Job `{job}` has no step that tests or builds anything.", Advice.COMMAND)
    offered = ", ".join(f"`{label}`" for label in labels[-MAX_OFFERED:])
    return Unsupported(cause, f"Name the step that fails with `--step NAME`: {offered}.", Advice.COMMAND)


def only_publishes(job: str, step: str, what: str) -> Unsupported:
    return Unsupported(
        f"No step of job `{job}` is known to be a check, and step `{step}` publishes with `{what:.80}`.",
        "Choose another job with `--job`, or name an earlier step with `--step NAME`.",
        Advice.COMMAND,
    )


def cannot_skip(missing: FirstbadError) -> FirstbadError:
    return FirstbadError(f"`skip-step` names a step that is not there. {missing.cause}", *missing.next_steps)


def skips_hunted_step(name: str) -> FirstbadError:
    return FirstbadError(
        f"`skip-step` names `{name}`, the step whose failure is to be bisected.",
        "Take it out of `skip-step`, or name another step with `--step`.",
    )
