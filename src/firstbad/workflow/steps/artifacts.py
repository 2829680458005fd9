"""Which uploads a download takes."""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase

from firstbad.workflow.expressions.values import MARK
from firstbad.workflow.steps.actions import is_upload
from firstbad.workflow.syntax.model import StepDefinition

BUILDS_PACKAGE = "hynek/build-and-inspect-python-package"


def makes_artifact(step: StepDefinition) -> bool:
    return is_upload(step) or step.action == BUILDS_PACKAGE


def uploaded_name(step: StepDefinition, inputs: Mapping[str, str]) -> str:
    if step.action == BUILDS_PACKAGE:
        return "Packages" + inputs.get("upload-name-suffix", "")
    return inputs.get("name") or "artifact"


def wanted_pattern(inputs: Mapping[str, str]) -> str:
    return inputs.get("name") or inputs.get("pattern") or "*"


def is_wanted(name: str, inputs: Mapping[str, str]) -> bool:
    """Whether a download with these inputs takes that artifact. A pending value may be anything."""
    pattern = wanted_pattern(inputs)
    if MARK.search(name):
        return fnmatchcase(MARK.sub("", pattern), MARK.sub("*", name)) or is_wanted(
            MARK.sub("", name), inputs
        )
    if choice := re.search(r"\{([^{}]*,[^{}]*)\}", pattern):
        options = (pattern.replace(choice[0], option, 1) for option in choice[1].split(","))
        return any(fnmatchcase(name, option) for option in options)
    return fnmatchcase(name, MARK.sub("*", pattern))
