"""Turns the plan's search into a request, in a clone that needs the token no more."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

from firstbad.action.checks import workflow_at
from firstbad.action.context import ActionContext
from firstbad.action.plan import PlannedSearch
from firstbad.action.searching import isolation
from firstbad.action.searching.private_actions import fetch_private_actions
from firstbad.action.searching.skipped_steps import with_own_skips
from firstbad.git import history
from firstbad.git.clone import keeps_credentials
from firstbad.git.merging import merge_commit
from firstbad.hunt.rounds import merge_journals
from firstbad.hunt.runs import journal
from firstbad.report.messages import action_log as log
from firstbad.report.messages import action_notes
from firstbad.request import CommandCheck, Request, WorkflowCheck


def prepare(action: ActionContext, search: PlannedSearch) -> Request:
    """Fetch all that needs the token, and then give the token up."""
    inputs, runner, clone = action.inputs, action.runner, action.clone
    action.fetch_ends(search)
    older, newer = search.ends
    if search.source != search.source_base:  # The plan's job made it, with the same id.
        merge_commit(clone.repo, search.source_base, search.bad)
    clone.set_head(newer)
    clone.fetch_extras(older or None, newer, *filter(None, [search.base]))
    if runner.workflow and runner.workflow_sha:  # It holds our own time limit.
        clone.obtain(runner.workflow_sha)
    fetch_private_actions(action, search)
    clone.forget_token()
    user = isolation.tested_user(runner)
    if user is None and runner.workspace and keeps_credentials(runner.workspace):
        action.console.warn(log.CHECKOUT_KEEPS_TOKEN)
    options = replace(inputs.options, out=str(action.out), baseline=_baseline(action, search.bad))
    if inputs.journals:
        below = (runner.workspace or Path.cwd()) / inputs.journals
        merge_journals(list(below.rglob(journal.FILE_NAME)), action.out)
        options = replace(options, resume=True)
    for path in options.overlay:
        _copy_from_workspace(action, path)
    request = search.request(clone.repo.folder, options, inputs.command, inputs.matrix)
    notes = [*request.notes, *clone.notes]
    if search.fork and inputs.options.env:
        notes.append(action_notes.ENV_WITHHELD.format(option="env"))
    request = replace(
        request,
        check=_check(action, request.check, search),
        notes=tuple(notes),
        secrets=inputs.secrets,
        registry_token="" if search.fork else inputs.token,
        run_as=user,
        on_runner=True,
        started=action.started,
    )
    return with_own_skips(request, action.repo, search.source or search.bad)


def _check(
    action: ActionContext, check: CommandCheck | WorkflowCheck, search: PlannedSearch
) -> CommandCheck | WorkflowCheck:
    inputs, runner = action.inputs, action.runner
    if isinstance(check, CommandCheck):
        return check
    if inputs.command and workflow_at(action.repo, search.source or search.bad, check.path) is None:
        return CommandCheck((inputs.command,))
    known = {"repository": runner.repository, "server_url": runner.server_url, "event_name": "push"}
    check = replace(check, github={**known, **check.github})
    return replace(check, step=inputs.step, step_occurrence=0) if inputs.step else check


def _copy_from_workspace(action: ActionContext, path: str) -> Path | None:
    """Today's copy of a file, into the private clone's otherwise empty working tree."""
    workspace = action.runner.workspace
    source = Path(os.path.normpath(workspace / path)) if workspace else None
    if not (workspace and source and source.exists() and workspace in source.parents):
        return None
    target = action.repo.folder / source.relative_to(workspace)
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, symlinks=True, dirs_exist_ok=True)
    else:
        shutil.copy(source, target, follow_symlinks=False)
    return target


def _baseline(action: ActionContext, bad: str) -> str | None:
    """The workspace's picture, or with no checkout the bad commit's."""
    path = action.inputs.options.baseline
    if path is None or (copy := _copy_from_workspace(action, path)):
        return path and str(copy)
    content = history.read_file(action.repo, bad, path)
    if content is None:
        return path
    (action.folder / "baseline").write_bytes(content)
    return str(action.folder / "baseline")
