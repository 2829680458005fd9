"""What every step of the action works with. The API client and the clone are made when first needed."""

import contextlib
import threading
from functools import cached_property
from pathlib import Path

from firstbad.action.console import Console
from firstbad.action.ledger import Ledger
from firstbad.action.settings import Inputs, Runner
from firstbad.git.clone import Clone
from firstbad.git.repo import Repo
from firstbad.github.api import Api
from firstbad.github.connection import ApiError, Connection
from firstbad.github.types import Job

# GitHub runs these on the default branch, whatever they are about.
_ON_DEFAULT_BRANCH = ("issue_comment", "repository_dispatch", "schedule", "workflow_run")


class Scene:
    def __init__(
        self, inputs: Inputs, runner: Runner, console: Console, folder: Path, stop: threading.Event
    ) -> None:
        self.inputs = inputs
        self.runner = runner
        self.console = console
        self.folder = folder  # Private, and removed at the end.
        self.stop = stop

    @cached_property
    def api(self) -> Api:
        connection = Connection(self.runner.api_url, self.inputs.token, self.stop.wait)
        return Api(connection, self.runner.repository, self.runner.home.get("id"))

    @cached_property
    def own_jobs(self) -> list[Job]:
        """Of the run that we are part of. We are one of them, so none means that they cannot be read."""
        try:
            return self.api.jobs(self.runner.run_id) if self.runner.run_id else []
        except ApiError as error:
            if error.status != 404 and not (error.withheld and (self.inputs.command or self.inputs.workflow)):
                raise
            self.console.warn(str(error))
            return []

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.api, self.inputs, self.console)

    @cached_property
    def clone(self) -> Clone:
        runner = self.runner
        url = str(runner.home.get("clone_url") or "")
        url = url if url.startswith((f"{runner.server_url}/", "file://", "/")) else ""
        return Clone(
            self.folder / "clone",
            runner.workspace,
            runner.server_url,
            runner.repository,
            self.inputs.token,
            url,
        )

    @property
    def repo(self) -> Repo:
        return self.clone.repo

    @cached_property
    def default_branch(self) -> str:
        runner = self.runner
        name = runner.home.get("default_branch") or (
            runner.event_name in _ON_DEFAULT_BRANCH and runner.branch
        )
        with contextlib.suppress(ApiError):
            name = name or self.api.default_branch()
        return str(name or self.clone.default_branch)

    @cached_property
    def out(self) -> Path:
        given = self.inputs.options.out
        return (self.runner.workspace or Path.cwd()) / given if given else self.runner.temp / "firstbad"
