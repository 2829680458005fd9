"""Which uploads a download takes."""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase

from firstbad.workflow.expressions.values import MARK
from firstbad.workflow.plan.step_loop import BoundStep
from firstbad.workflow.steps.actions import is_upload

_BUILDS_PACKAGE = "hynek/build-and-inspect-python-package"


def upload_name(inputs: Mapping[str, str]) -> str:
    return inputs.get("name") or "artifact"


def uploaded_by(move: BoundStep) -> str | None:
    if move.step.action == _BUILDS_PACKAGE:
        return "Packages" + move.inputs.get("upload-name-suffix", "")
    return upload_name(move.inputs) if is_upload(move.step) else None


def is_wanted(name: str, inputs: Mapping[str, str]) -> bool:
    """Whether a download with these inputs takes that artifact. A pending value may be anything."""
    pattern = inputs.get("name") or inputs.get("pattern") or "*"
    if MARK.search(name):
        return fnmatchcase(MARK.sub("", pattern), MARK.sub("*", name)) or is_wanted(
            MARK.sub("", name), inputs
        )
    if choice := re.search(r"\{([^{}]*,[^{}]*)\}", pattern):
        options = (pattern.replace(choice[0], option, 1) for option in choice[1].split(","))
        return any(fnmatchcase(name, option) for option in options)
    return fnmatchcase(name, MARK.sub("*", pattern))
