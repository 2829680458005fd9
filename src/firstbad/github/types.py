"""The little that we use of GitHub's objects. Event payloads and API answers are read alike."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypeVar

from firstbad.workflow.jobs.api_jobs import ApiJob, ApiStep

Json = Mapping[str, Any]
FAILED = ("failure", "timed_out")
T = TypeVar("T")


@dataclass(frozen=True)
class WorkflowRun:
    id: int
    sha: str
    path: str  # Of the workflow file, from the repository's root.
    event: str
    branch: str
    conclusion: str | None  # None while it runs.
    fork: bool
    workflow_id: int = 0
    name: str = ""  # Of the workflow.
    attempt: int = 1
    created: float = 0.0

    @classmethod
    def read(cls, data: Json, ours: Json) -> "WorkflowRun":
        """`ours` is what is known of our own repository."""
        path = re.sub(r"^[^/]+/[^/]+/(?=\.github/)|(?<=ml)@.*", "", data.get("path") or "")
        return cls(
            id=_required(data, "id", int),
            sha=_required(data, "head_sha", str),
            path=path,
            event=data.get("event") or "push",
            branch=data.get("head_branch") or "",
            conclusion=data.get("conclusion"),
            fork=_is_other(data.get("head_repository"), {**ours, **(data.get("repository") or {})}),
            workflow_id=data.get("workflow_id") or 0,
            name=data.get("name") or "",
            attempt=data.get("run_attempt") or 1,
            created=timestamp(data.get("created_at")),
        )

    @property
    def passed(self) -> bool:
        return self.conclusion == "success"

    @property
    def failed(self) -> bool:
        return self.conclusion in FAILED

    @property
    def cancelled(self) -> bool:
        """By someone, or because one of its jobs ran out of time."""
        return self.conclusion == "cancelled"

    @property
    def did_not_start(self) -> bool:
        """GitHub refused its workflow, and shows it as red."""
        return self.conclusion == "startup_failure"

    @property
    def tested_its_commit(self) -> bool:
        """A pull request's run tests a merge, and a run that another run or a comment starts, anything."""
        return not self.fork and self.event in ("push", "schedule", "workflow_dispatch", "merge_group")


@dataclass(frozen=True)
class RunJob(ApiJob):
    attempt: int = 1
    runner: str = ""
    started: float = 0.0
    ended: float = 0.0
    step_times: tuple[tuple[float, float], ...] = ()  # Start and end of each step; 0 if unknown.
    had_no_runner: bool = False  # The answer says so. One that only lacks the fields does not.

    @classmethod
    def read(cls, data: Json) -> "RunJob":
        steps = data.get("steps") or ()
        return cls(
            name=data.get("name") or "",
            conclusion=data.get("conclusion"),
            steps=tuple(ApiStep(_step_name(step), step.get("conclusion")) for step in steps),
            labels=tuple(data.get("labels") or ()),
            id=data.get("id") or 0,
            attempt=data.get("run_attempt") or 1,
            runner=data.get("runner_name") or "",
            started=timestamp(data.get("started_at")),
            ended=timestamp(data.get("completed_at")),
            step_times=tuple(
                (timestamp(s.get("started_at")), timestamp(s.get("completed_at"))) for s in steps
            ),
            had_no_runner=not steps and (data.get("runner_id") == 0 or data.get("runner_name") == ""),
        )

    @property
    def cancelled(self) -> bool:
        return self.conclusion == "cancelled"

    @property
    def seconds(self) -> float:
        """0 if unknown."""
        return max(self.ended - self.started, 0) if self.started and self.ended else 0.0

    @property
    def failed(self) -> bool:
        """True too while the job still runs, once one of its steps has failed."""
        if self.conclusion:
            return self.conclusion in FAILED
        return any(step.conclusion in FAILED for step in self.steps)


@dataclass(frozen=True)
class Pull:
    number: int
    head: str
    head_branch: str
    base: str
    base_branch: str
    fork: bool
    merged: bool
    author: str
    elsewhere: bool = False  # It is another repository's, and its number means something else in ours.

    @classmethod
    def read(cls, data: Json, ours: Json) -> "Pull":
        head, base = data.get("head") or {}, data.get("base") or {}
        signs = [data[key] for key in ("merged", "merged_at") if key in data]
        page = re.search(r"([^/]+/[^/]+)/pulls?/\d+$", data.get("html_url") or data.get("url") or "")
        named = base.get("repo") or {}
        home = named if named.get("id") or named.get("full_name") else page and {"full_name": page[1]}
        return cls(
            number=_required(data, "number", int),
            head=head.get("sha") or "",
            head_branch=head.get("ref") or "",
            base=base.get("sha") or "",
            base_branch=base.get("ref") or "",
            fork=_is_other(head.get("repo"), {**ours, **(base.get("repo") or {})}),
            merged=any(signs) if signs else data.get("state") != "open",
            author=login(data),
            elsewhere=_is_other(home, ours) if home else False,
        )


@dataclass(frozen=True)
class Place:
    """Where a text stands: in a comment on an issue or pull request, or else in the issue's own body."""

    issue: int
    comment: int | None = None

    @property
    def path(self) -> str:
        return f"/issues/comments/{self.comment}" if self.comment else f"/issues/{self.issue}"


@dataclass(frozen=True)
class Post:
    place: Place
    body: str
    author: str
    url: str
    updated: float
    open: bool = True

    @classmethod
    def of_comment(cls, data: Json, issue: int | None = None) -> "Post":
        linked = re.search(r"/(\d+)(?:#|$)", data.get("issue_url") or data.get("html_url") or "")
        return cls.at(Place(issue or (int(linked[1]) if linked else 0), _required(data, "id", int)), data)

    @classmethod
    def of_issue(cls, data: Json) -> "Post":
        return cls.at(Place(_required(data, "number", int)), data)

    @classmethod
    def at(cls, place: Place, data: Json) -> "Post":
        body, url = str(data.get("body") or ""), str(data.get("html_url") or "")
        return cls(
            place, body, login(data), url, timestamp(data.get("updated_at")), data.get("state") != "closed"
        )


def in_order(runs: Iterable[WorkflowRun]) -> list[WorkflowRun]:
    """Those that passed or failed, oldest first."""
    return sorted((run for run in runs if run.passed or run.failed), key=lambda run: (run.created, run.id))


def login(data: Json, role: str = "user") -> str:
    return str((data.get(role) or {}).get("login") or "")


def timestamp(text: str | None) -> float:
    try:
        return datetime.fromisoformat(text or "").timestamp()
    except (TypeError, ValueError):
        return 0.0


def _required(data: Json, key: str, kind: type[T]) -> T:
    if not isinstance(value := data.get(key), kind):
        raise KeyError(key)
    return value


def _step_name(step: Json) -> str:
    """Runners before 2.332 name a local action `/./path`."""
    return re.sub(r"^((?:Pre |Post )?Run )/\./", r"\1./", step.get("name") or "")


def _is_other(head: Json | None, base: Json) -> bool:
    """A head repository that is missing was a fork, since deleted."""
    if not head:
        return True
    key = "id" if head.get("id") and base.get("id") else "full_name"
    return not head.get(key) or str(head[key]).lower() != str(base.get(key)).lower()
