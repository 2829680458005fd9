"""Decides whether a step gets the real action of another repository, and reads that action."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import replace

from firstbad.errors import FirstbadError
from firstbad.report.errors.other_actions import ActionFault
from firstbad.workflow.plan.bound_step import BoundStep
from firstbad.workflow.plan.credentials import decide_without_login
from firstbad.workflow.plan.decisions import Offer
from firstbad.workflow.plan.publishing import decide_publishing
from firstbad.workflow.steps.actions import only_reports
from firstbad.workflow.steps.ranges import StepStage
from firstbad.workflow.syntax.model import IMAGE_PREFIX, ActionDefinition, load_action
from firstbad.workflow.syntax.remote import Fetch, RemoteFiles, RemoteName

Place = Callable[[RemoteFiles], str]  # The folder that holds those files for the job.
_IN_TEMP = re.compile(r"(?<![\w.}/~-])/tmp/\w[\w.-]*")


def with_real_action(step: BoundStep, offer: Offer, fetch: Fetch, place: Place) -> BoundStep:
    """The same step when it needs none. It has a `fault` when it needs one that cannot be had."""
    real = replace(step, definition=step.definition.real or step.definition)
    if not real.definition.uses or decide_publishing(step) or decide_without_login(step):
        return step
    offered = offer(real)
    if offered and not offered.prefers_real:
        return step
    is_test = step.stage is StepStage.TEST
    is_needless = only_reports(real.definition) and not (is_test or step.outputs_read)
    if is_needless or (step.replaced and not offered):
        return step
    try:
        action = _read(real.definition.uses, fetch, place)
    except FirstbadError as error:
        return replace(step, fault=error)
    return replace(real, action=action, has_stand_in=bool(offered) and not is_test)


def _read(uses: str, fetch: Fetch, place: Place) -> ActionDefinition:
    if uses.startswith(IMAGE_PREFIX):
        return ActionDefinition("", "docker", {}, {}, (), runs={"image": uses})
    name = RemoteName.of(uses)
    source = fetch(name)
    try:
        action = load_action(name.path, source.read, name)
    except FirstbadError as error:
        raise ActionFault.UNREADABLE.error(uses=uses, error=error) from None
    if action is None:
        raise ActionFault.NO_FILE.error(uses=uses)
    return replace(action, folder=posixpath.join(place(source), name.path).rstrip("/"), source=source)


def temp_paths(action: ActionDefinition) -> list[str]:
    """The fixed places in /tmp that another repository's action names. It expects each job to find none."""
    text = str([step.data for step in action.steps]) if action.source else ""
    return sorted(set(_IN_TEMP.findall(text)))
