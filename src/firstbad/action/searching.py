"""Runs the plan's search. This is the only part of the action that starts tested code."""

import os
import shutil
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from firstbad.action import isolation
from firstbad.action.plan import Search
from firstbad.action.pull_search import follow_up
from firstbad.action.red_run import workflow_at
from firstbad.action.scene import Scene
from firstbad.git import history
from firstbad.git.clone import keeps_credentials
from firstbad.hunt.engine import hunt
from firstbad.hunt.progress import Listener, Window
from firstbad.hunt.rounds import merge_journals
from firstbad.model import Observation, Phase, counted, short
from firstbad.request import CommandCheck, Request, WorkflowCheck
from firstbad.result import Result
from firstbad.sandbox import journal

SIGN_OF_LIFE = 60


class Narrator(Listener):
    def __init__(self, say: Callable[[str], None], confirmed: Callable[[Result], None] | None = None) -> None:
        self._say = say
        self._confirmed = confirmed
        self._suspects = 0
        self._spoke = time.monotonic()

    def message(self, text: str) -> None:
        self._spoke = time.monotonic()
        self._say(text)

    def started(self, sha: str, phase: Phase) -> None:
        self._spoke = time.monotonic()

    def alive(self, sha: str, seconds: float, last_line: str) -> None:
        if time.monotonic() - self._spoke > SIGN_OF_LIFE:
            self.message(f"{short(sha)} is still running after {seconds:.0f} s: {last_line}")

    def finished(self, seen: Observation) -> None:
        reason = f": {seen.verdict.reason}" if seen.verdict.reason else ""
        self.message(f"{seen.phase} {short(seen.sha)} {seen.outcome} in {seen.seconds:.1f} s{reason}")

    def narrowed(self, window: Window) -> None:
        if len(window.suspects) != self._suspects:
            self._suspects = len(window.suspects)
            self.message(f"{counted(self._suspects, 'suspect')} left")

    def confirmed(self, result: Result) -> None:
        if self._confirmed:
            self._confirmed(result)


def obtain_ends(scene: Scene, search: Search) -> None:
    scene.clone.require(search.bad, *([f"refs/pull/{search.pull}/head"] if search.pull else []))
    for sha in filter(None, (search.good, search.base)):
        scene.clone.require(sha)


def prepare(scene: Scene, search: Search) -> Request:
    """Fetch all that needs the token, and then give the token up."""
    inputs, runner, clone = scene.inputs, scene.runner, scene.clone
    obtain_ends(scene, search)
    clone.set_head(search.bad)
    clone.fetch_extras(search.good or None, search.bad, *filter(None, [search.base]))
    if runner.workflow and runner.workflow_sha:  # It holds our own time limit.
        clone.obtain(runner.workflow_sha)
    clone.forget_token()
    user = isolation.tested_user(runner)
    if user is None and runner.workspace and keeps_credentials(runner.workspace):
        scene.console.warn(
            "The checkout keeps a token that tested code could read. "
            "Give actions/checkout `persist-credentials: false`, or leave that step out."
        )
    options = replace(inputs.options, out=str(scene.out), baseline=_baseline(scene, search.bad))
    if inputs.journals:
        below = (runner.workspace or Path.cwd()) / inputs.journals
        merge_journals(list(below.rglob(journal.FILE_NAME)), scene.out)
        options = replace(options, resume=True)
    for path in options.overlay:
        _copy_from_workspace(scene, path)
    request = search.request(clone.repo.folder, options, inputs.command, inputs.matrix)
    notes = [*request.notes, *clone.notes]
    if search.fork and inputs.options.env:
        notes.append("`env` was withheld, because these commits come from a fork.")
    return replace(
        request,
        check=_check(scene, request.check, search),
        notes=tuple(notes),
        secrets=inputs.secrets,
        run_as=user,
        on_runner=True,
    )


def within(request: Request, end: float) -> Request:
    return replace(request, options=replace(request.options, budget=max(end - time.time(), 0.001)))


def run_search(
    scene: Scene, search: Search, request: Request, end: float, confirmed: Callable[[Result], None] | None
) -> Result:
    def run(request: Request, listener: Listener | None = None) -> Result:
        return hunt(within(request, end), listener or Narrator(scene.console.say), scene.stop)

    with isolation.runner_closed(scene.runner, scene.folder):
        result = run(request, Narrator(scene.console.say, confirmed))
        if search.base or search.pull:
            result = follow_up(scene.repo, search, request, result, run)
    return result


def _check(scene: Scene, check: CommandCheck | WorkflowCheck, search: Search) -> CommandCheck | WorkflowCheck:
    inputs, runner = scene.inputs, scene.runner
    if isinstance(check, CommandCheck):
        return check
    if inputs.command and workflow_at(scene.repo, search.bad, check.path) is None:
        return CommandCheck((inputs.command,))
    known = {"repository": runner.repository, "server_url": runner.server_url, "event_name": "push"}
    check = replace(check, github={**known, **check.github})
    return replace(check, step=inputs.step, step_occurrence=0) if inputs.step else check


def _copy_from_workspace(scene: Scene, path: str) -> Path | None:
    """Today's copy of a file, into the private clone's otherwise empty working tree."""
    workspace = scene.runner.workspace
    source = Path(os.path.normpath(workspace / path)) if workspace else None
    if not (workspace and source and source.exists() and workspace in source.parents):
        return None
    target = scene.repo.folder / source.relative_to(workspace)
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, symlinks=True, dirs_exist_ok=True)
    else:
        shutil.copy(source, target, follow_symlinks=False)
    return target


def _baseline(scene: Scene, bad: str) -> str | None:
    """The workspace's picture, or with no checkout the bad commit's."""
    path = scene.inputs.options.baseline
    if path is None or (copy := _copy_from_workspace(scene, path)):
        return path and str(copy)
    content = history.read_file(scene.repo, bad, path)
    if content is None:
        return path
    (scene.folder / "baseline").write_bytes(content)
    return str(scene.folder / "baseline")
