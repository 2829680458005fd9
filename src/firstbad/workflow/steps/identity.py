"""What the `github` context says of the step that is running."""

import re
from collections.abc import Sequence

from firstbad.workflow.syntax.model import IMAGE_PREFIX, StepDefinition


def step_references(steps: Sequence[StepDefinition]) -> list[str]:
    """`github.action` for each of a job's steps: its id, or a name that the runner makes up."""
    references, counts = [], dict[str, int]()
    for step in steps:
        name = step.id
        if not name:
            written = "run" if not step.uses else "self" if step.is_local else step.uses.partition("@")[0]
            name = "__" + re.sub(r"[^\w-]", "_", "_".join(written.removeprefix(IMAGE_PREFIX).split("/")[:2]))
            counts[name] = counts.get(name, 0) + 1
            name += f"_{counts[name]}" if counts[name] > 1 else ""
        references.append(name)
    return references


def action_context(step: StepDefinition) -> dict[str, str]:
    name, _, ref = step.uses.partition("@")
    if step.is_local or not ref or name.startswith(IMAGE_PREFIX):
        return {}
    return {"action_repository": "/".join(name.split("/")[:2]), "action_ref": ref}
