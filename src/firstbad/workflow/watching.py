"""Whether a red run of a workflow is worth a search."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from firstbad.report.messages.init import Left
from firstbad.workflow.expressions.values import to_text
from firstbad.workflow.jobs.gates import is_gate
from firstbad.workflow.jobs.legs import Leg
from firstbad.workflow.steps.actions import is_checkout, is_download
from firstbad.workflow.steps.names import with_known_values
from firstbad.workflow.steps.publishing import publishing
from firstbad.workflow.steps.ranges import default_range, may_run
from firstbad.workflow.steps.roles import Role, is_harmless, role_of
from firstbad.workflow.syntax.model import Workflow, listed, mapping

_RELEASE_TITLE = re.compile(r"\b(?:releas|publish|deploy|cd\b|ship)")
_CHECK_TITLE = re.compile(
    r"\b(?:ci|tests?|testing|checks?|lint\w*|verify|validat\w+|qa|e2e|unit|integration)\b"
)
_USUAL_BRANCHES = ("main", "master", "trunk", "develop")


def why_left(workflow: Workflow, legs: Sequence[Leg], branch: str | None) -> tuple[Left, str] | None:
    """None for a workflow to watch. `branch` is the default branch, where it is known."""
    triggers = workflow.triggers
    if set(triggers) == {"workflow_call"}:
        return Left.REUSABLE, ""
    published = next(filter(None, map(published_by, legs)), "")
    if _is_release(workflow, legs, published):
        return (
            Left.RELEASES if _RELEASE_TITLE.search(_workflow_title(workflow)) else Left.PUBLISHES
        ), published
    if not any(map(has_check, legs)):
        return Left.NO_CHECKS, ""
    filters = {name.removesuffix("-ignore") for name in triggers.get("push", ())}
    if "schedule" in triggers:
        return None
    if "push" not in triggers or ("tags" in filters and "branches" not in filters):
        return Left.NO_PUSH, ""
    if not branch or _runs_on_push(workflow, branch):
        return None
    # A clone may know a branch as the default that no longer is.
    return (
        None
        if any(_runs_on_push(workflow, usual) for usual in _USUAL_BRANCHES)
        else (Left.OTHER_BRANCHES, branch)
    )


def has_check(leg: Leg) -> bool:
    """A job that is only named like one counts too: GitHub says which of its steps failed."""
    if is_gate(leg.job):
        return False
    whole = default_range(leg.job.steps, leg.name_scope)
    if checks_in(leg) or published_by(leg):
        return bool(checks_in(leg))
    roles = {role_of(step) for step in whole.steps[: whole.last + 1]}
    scans = any(step.action.startswith("github/codeql-action") for step in whole.steps)
    if roles & {Role.BUILD, Role.CHECK} and not scans:
        return _has_code(leg)
    title = _title(leg.key, leg.job.name, leg.job.uses.rpartition("/")[2], leg.workflow.name)
    is_named = bool(_CHECK_TITLE.search(title)) or "build" in title
    if leg.job.uses:
        return is_named or "pull_request" in leg.chain[0].workflow.triggers
    works = whole.last >= 0 or any(
        step.is_own and role_of(step) is not Role.SETUP and not is_harmless(step) for step in whole.steps
    )
    return (
        works
        and not scans
        and (is_named or ("pull_request" in leg.chain[0].workflow.triggers and _has_code(leg)))
    )


def checks_in(leg: Leg) -> set[Role]:
    """Whether a replay would reach tests, linters or both."""
    whole = default_range(leg.job.steps, leg.name_scope)
    steps = (step for step in whole.steps[: whole.last + 1] if may_run(step, leg.name_scope))
    return {role_of(with_known_values(step, leg.name_scope)) for step in steps} & {Role.TEST, Role.LINT}


def published_by(leg: Leg) -> str:
    """The command or action with which the job publishes, whatever its conditions."""
    found = (publishing(each) for step in leg.job.steps for each in (step, *step.inner_steps))
    return next((each.what for each in found if each and not each.by_secret), "")


def _is_release(workflow: Workflow, legs: Sequence[Leg], published: str) -> bool:
    """Many a project's main workflow deploys once its tests have passed. That one is no release workflow."""
    title = _workflow_title(workflow)
    has_checks = any(map(checks_in, legs))
    is_ci = bool(_CHECK_TITLE.search(title))
    if not _RELEASE_TITLE.search(title):
        is_for_review = is_ci or "pull_request" in workflow.triggers
        checks_apart = any(has_check(leg) and not published_by(leg) for leg in legs)
        return bool(published) and not has_checks and not (is_for_review and checks_apart)
    if has_checks and (is_ci or "pull_request" in workflow.triggers):
        return False
    return bool(published) or not (has_checks or is_ci) or _may_write(workflow, legs)


def _may_write(workflow: Workflow, legs: Sequence[Leg]) -> bool:
    owners = [workflow.data, *(link.job.data for leg in legs for link in leg.chain)]
    return any(
        "environment" in owner
        or owner.get("permissions") == "write-all"
        or any(
            mapping(owner.get("permissions")).get(name) == "write"
            for name in ("contents", "id-token", "packages")
        )
        for owner in owners
    ) or any(leg.job.uses or "secrets." in str(leg.job.data) for leg in legs)


def _has_code(leg: Leg) -> bool:
    return any(is_checkout(step) or is_download(step) or step.is_local for step in leg.job.steps)


def _runs_on_push(workflow: Workflow, branch: str) -> bool:
    push = workflow.triggers["push"]
    if any(fnmatchcase(branch, to_text(pattern)) for pattern in listed(push.get("branches-ignore"))):
        return False
    patterns = [to_text(pattern) for pattern in listed(push.get("branches"))]
    matching = [pattern for pattern in patterns if fnmatchcase(branch, pattern.removeprefix("!"))]
    return not patterns or (bool(matching) and not matching[-1].startswith("!"))


def _workflow_title(workflow: Workflow) -> str:
    return _title(workflow.name, workflow.path.rpartition("/")[2])


def _title(*names: str) -> str:
    return re.sub(r"[\W_]+", " ", " ".join(names)).lower()
