"""What every step of the action works with. The API client and the clone are made when first needed."""

import threading
from functools import cached_property
from pathlib import Path

from firstbad.action.console import Console
from firstbad.action.ledger import Ledger
from firstbad.action.settings import Inputs, Runner
from firstbad.git.remote import Clone
from firstbad.git.repo import Repo
from firstbad.github.api import Api
from firstbad.github.connection import Connection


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
        return Api(Connection(self.runner.api_url, self.inputs.token, self.stop.wait), self.runner.repository)

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.api, self.inputs, self.console)

    @cached_property
    def clone(self) -> Clone:
        runner = self.runner
        return Clone(
            self.folder / "clone", runner.workspace, runner.server_url, runner.repository, self.inputs.token
        )

    @property
    def repo(self) -> Repo:
        return self.clone.repo

    @cached_property
    def default_branch(self) -> str:
        named = (self.runner.event.get("repository") or {}).get("default_branch")
        scheduled = self.runner.branch if self.runner.event_name == "schedule" else ""
        return str(named or scheduled or self.api.default_branch())

    @cached_property
    def out(self) -> Path:
        given = self.inputs.options.out
        return (self.runner.workspace or Path.cwd()) / given if given else self.runner.temp / "firstbad"
