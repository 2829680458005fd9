"""The little that we use of GitHub's objects. Event payloads and API answers are read alike."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from firstbad.workflow.jobs.api_jobs import ApiJob, ApiStep

Json = Mapping[str, Any]
FAILED = ("failure", "timed_out")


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
            id=data["id"],
            sha=data["head_sha"],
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
    def tested_its_commit(self) -> bool:
        """A pull request's run tests a merge, and a run that another run or a comment starts, anything."""
        return not self.fork and self.event in ("push", "schedule", "workflow_dispatch", "merge_group")


@dataclass(frozen=True)
class RunJob(ApiJob):
    attempt: int = 1
    runner: str = ""
    started: float = 0.0
    step_times: tuple[tuple[float, float], ...] = ()  # Start and end of each step; 0 if unknown.

    @classmethod
    def read(cls, data: Json) -> "RunJob":
        steps = data.get("steps") or ()
        return cls(
            name=data["name"],
            conclusion=data.get("conclusion"),
            steps=tuple(ApiStep(step.get("name") or "", step.get("conclusion")) for step in steps),
            labels=tuple(data.get("labels") or ()),
            id=data.get("id") or 0,
            attempt=data.get("run_attempt") or 1,
            runner=data.get("runner_name") or "",
            started=timestamp(data.get("started_at")),
            step_times=tuple(
                (timestamp(s.get("started_at")), timestamp(s.get("completed_at"))) for s in steps
            ),
        )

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

    @classmethod
    def read(cls, data: Json, ours: Json) -> "Pull":
        head, base = data.get("head") or {}, data.get("base") or {}
        signs = [data[key] for key in ("merged", "merged_at") if key in data]
        return cls(
            number=data["number"],
            head=head.get("sha") or "",
            head_branch=head.get("ref") or "",
            base=base.get("sha") or "",
            base_branch=base.get("ref") or "",
            fork=_is_other(head.get("repo"), {**ours, **(base.get("repo") or {})}),
            merged=any(signs) if signs else data.get("state") != "open",
            author=login(data),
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
        return cls.at(Place(issue or (int(linked[1]) if linked else 0), data["id"]), data)

    @classmethod
    def of_issue(cls, data: Json) -> "Post":
        return cls.at(Place(data["number"]), data)

    @classmethod
    def at(cls, place: Place, data: Json) -> "Post":
        body, url = data.get("body") or "", data.get("html_url") or ""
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
    except ValueError:
        return 0.0


def _is_other(head: Json | None, base: Json) -> bool:
    """A head repository that is missing was a fork, since deleted."""
    if not head:
        return True
    key = "id" if head.get("id") and base.get("id") else "full_name"
    return not head.get(key) or str(head[key]).lower() != str(base.get(key)).lower()
