"""Actions that a replay knows, apart from those that install a toolchain."""

import re

from firstbad.workflow.expressions.pending import AnyName
from firstbad.workflow.syntax.model import StepDefinition

_CHANGE_FILTERS = (
    "dorny/paths-filter",
    "tj-actions/changed-files",
    "step-security/changed-files",
    "fkirc/skip-duplicate-actions",
)
_REPORTERS = re.compile(
    r"codecov|coveralls|codacy|codeclimate|sonar|test-report|junit|publish-|annotat|problem-matcher|slack|discord"
    r"|comment|telemetry|disk-space|build-space|tmate|cancel-workflow|labeler|attest|upload-|dependency-review"
    r"|test-summary|test-results|gh-pages|deploy-pages|gh-release|auto-commit|create-pull-request"
)


class AllChanged(AnyName):
    """The outputs of a change filter. Any commit may be the culprit, so every filter matches."""

    def __getitem__(self, name: str) -> str:
        return (
            "" if name.endswith("_files") else "false" if re.search("only_|^should_skip$", name) else "true"
        )


def is_checkout(step: StepDefinition) -> bool:
    return step.action.endswith("/checkout") or step.action == "taiki-e/checkout-action"


def is_upload(step: StepDefinition) -> bool:
    return not step.is_local and step.action.endswith("/upload-artifact")


def is_download(step: StepDefinition) -> bool:
    return step.action == "actions/download-artifact"


def moves_files(step: StepDefinition) -> bool:
    return is_checkout(step) or is_upload(step) or is_download(step)


def is_change_filter(step: StepDefinition) -> bool:
    return step.action in _CHANGE_FILTERS


def only_reports(step: StepDefinition) -> bool:
    """An action that reports or tidies, so that leaving it out cannot change a test's result."""
    installs = re.search(r"setup|install", step.action)
    return not (step.is_local or installs) and bool(_REPORTERS.search(step.action))


def is_third_party(step: StepDefinition) -> bool:
    """An action of another repository that may be the test."""
    return bool(step.uses) and not step.is_local and not is_incidental(step)


def is_incidental(step: StepDefinition) -> bool:
    """An action that is never the test, whatever its step is called."""
    if step.is_local or not step.uses:
        return False
    fetches = bool(re.search(r"setup|install|toolchain|cache|download|login|harden|validation", step.action))
    return fetches or is_checkout(step) or is_change_filter(step) or only_reports(step)
