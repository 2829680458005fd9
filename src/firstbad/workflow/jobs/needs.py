"""What a job takes from the jobs before it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from firstbad.workflow.expressions.template import references
from firstbad.workflow.jobs.legs import Leg
from firstbad.workflow.steps.actions import is_checkout, only_reports
from firstbad.workflow.syntax.model import Job, StepDefinition, Workflow


def outputs_read(leg: Leg, steps: Iterable[StepDefinition], extra: Any = None) -> dict[str, set[str]]:
    """The outputs that these steps and their job read, by job. An empty set means all of them."""
    settings = [leg.job.data.get(key) for key in ("env", "container", "services", "with", "defaults")]
    used = [
        step.data for step in steps if not (is_checkout(step) or only_reports(step) or "cache" in step.action)
    ]
    read = references([settings, used, extra, leg.job.data.get("strategy") if leg.cell is None else None])
    return {
        key: {path[3] for path in read if len(path) == 4 and path[:3] == start}
        for key in leg.job.needs
        if (start := ("needs", key.lower(), "outputs")) in read and key in leg.workflow.jobs
    }


def last_step_read(steps: Sequence[StepDefinition], templates: Any) -> int:
    """The index of the last step that these outputs of a job depend on."""
    read = references(templates)
    writers = [index for index, step in enumerate(steps) if ("env",) in read and "GITHUB_ENV" in step.run]
    named = [index for index, step in enumerate(steps) if ("steps", step.id.lower()) in read]
    return max(writers + named, default=-1)


def earlier_legs(leg: Leg, legs: Sequence[Leg]) -> list[Leg]:
    """The legs that have ended when this one starts."""
    found = []
    for depth, link in enumerate(leg.chain):
        before = set(_ancestors(link.workflow, link.job)) - {link.job.key}
        found += [
            other
            for other in legs
            if len(other.chain) > depth
            and other.chain[depth].job.key in before
            and [each.job for each in other.chain[:depth]] == [each.job for each in leg.chain[:depth]]
        ]
    return found


def _ancestors(workflow: Workflow, job: Job) -> Iterator[str]:
    seen: set[str] = set()
    waiting = list(job.needs)
    while waiting:
        if (key := waiting.pop()) not in seen and key in workflow.jobs:
            seen.add(key)
            waiting += workflow.jobs[key].needs
            yield key
