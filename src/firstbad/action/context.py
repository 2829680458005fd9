"""What every step of the action works with. The API client and the clone are made when first needed."""

import threading
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from firstbad.action.checks import workflow_at
from firstbad.action.console import Console
from firstbad.action.inputs import Inputs
from firstbad.action.own_posts import OwnPosts
from firstbad.action.plan import PlannedSearch
from firstbad.action.runner import RunnerEnv
from firstbad.git.clone import Clone
from firstbad.git.repo import Repo
from firstbad.github.api import Api
from firstbad.github.errors import ApiError, Unavailable
from firstbad.github.types import RunJob, WorkflowRun
from firstbad.workflow.syntax.model import Job

# GitHub runs these on the default branch, whatever they are about.
_ON_DEFAULT_BRANCH = ("issue_comment", "repository_dispatch", "schedule", "workflow_run")


@dataclass(frozen=True)
class ActionContext:
    inputs: Inputs
    runner: RunnerEnv
    console: Console
    folder: Path  # Private, and removed at the end.
    stop: threading.Event
    started: float

    @cached_property
    def api(self) -> Api:
        runner, token = self.runner, self.inputs.token
        return Api(runner.api_url, token, runner.repository, self.stop.wait, runner.own_repository.get("id"))

    @cached_property
    def own_jobs(self) -> list[RunJob]:
        """Of the run that we are part of. We are one of them, so none means that they cannot be read."""
        try:
            return self.api.jobs(self.runner.run_id) if self.runner.run_id else []
        except Unavailable as error:
            if error.status == 403 and not (self.inputs.command or self.inputs.workflow):
                raise
            self.console.warn(str(error))
            return []

    @cached_property
    def own_job(self) -> Job | None:
        """The job that calls us, as its workflow file has it."""
        runner = self.runner
        if not (runner.workflow and runner.workflow_sha and self.clone.obtain(runner.workflow_sha)):
            return None
        workflow = workflow_at(self.repo, runner.workflow_sha, runner.workflow)
        return workflow.jobs.get(runner.job) if workflow else None

    @cached_property
    def own_posts(self) -> OwnPosts:
        return OwnPosts(self.api, self.inputs, self.console)

    @cached_property
    def clone(self) -> Clone:
        runner = self.runner
        url = str(runner.own_repository.get("clone_url") or "")
        url = url if url.startswith((f"{runner.server_url}/", "file://", "/")) else ""
        # Scratch trees take its name, and on a runner the workspace has the repository's.
        folder, token = self.folder / "clone" / runner.repository.rpartition("/")[2], self.inputs.token
        folder.parent.mkdir(exist_ok=True)
        return Clone(folder, runner.workspace, runner.server_url, runner.repository, token, url)

    @property
    def repo(self) -> Repo:
        return self.clone.repo

    @cached_property
    def default_branch(self) -> str:
        runner = self.runner
        name = runner.own_repository.get("default_branch") or (
            runner.event_name in _ON_DEFAULT_BRANCH and runner.branch
        )
        with suppress(ApiError):
            name = name or self.api.default_branch()
        return str(name or self.clone.default_branch)

    @cached_property
    def out(self) -> Path:
        given = self.inputs.options.out
        return (self.runner.workspace or Path.cwd()) / given if given else self.runner.temp / "firstbad"

    def base_of(self, run: WorkflowRun, branch: str = "") -> str:
        """The tip of the branch that a pull request's run merged its head into."""
        return (run.event == "pull_request" and self.clone.tip(branch or self.default_branch)) or ""

    def fetch_ends(self, search: PlannedSearch) -> None:
        self.fetch(search.bad, search.pull)
        for sha in filter(None, (search.good, search.base, search.source_base)):
            self.fetch(sha)

    def fetch(self, sha: str, pull: int = 0) -> None:
        self.clone.require(sha, *([f"refs/pull/{pull}/head"] if pull else []))

    def watches(self, branch: str) -> bool:
        if not self.inputs.branches:
            return branch == self.default_branch
        return any(fnmatchcase(branch, pattern) for pattern in self.inputs.branches)
