"""What we read from one repository on GitHub, and what we change there."""

import itertools
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from typing import Any, TypeVar
from urllib.parse import quote

from github.GithubObject import GithubObject
from github.PaginatedList import PaginatedList
from github.Repository import Repository
from github.WorkflowJob import WorkflowJob

from firstbad.github import logs
from firstbad.github.client import ATTEMPTS, RestClient, Wait, backoff
from firstbad.github.errors import ApiError, NoAnswer, NotFound, PartialAnswer, Unavailable
from firstbad.github.types import Json, Place, Post, Pull, RunJob, WorkflowRun
from firstbad.report.errors import github as errors

T = TypeVar("T")
ACTIONS, CHECKS, CONTENTS = "actions: read", "checks: read", "contents: read"
READ_ISSUES, WRITE_ISSUES = "issues: read", "issues: write"
READ_PULLS, WRITE_PULLS = "pull-requests: read", "pull-requests: write"
MOST_PAGES = 10  # Also where GitHub itself ends a filtered list of runs.


class Api:
    def __init__(
        self,
        url: str,
        token: str,
        repository: str,
        wait: Wait | None = None,
        repository_id: int | None = None,
    ) -> None:
        self._wait = wait or threading.Event().wait
        self._client = cache(partial(RestClient, url, token, self._wait))
        self._ours = {"full_name": repository, "id": repository_id}
        self._root = f"/repos/{repository}"
        self._missing_lists: dict[str | int, NotFound] = {}

    def default_branch(self) -> str:
        return _one(lambda data: str(data.get("default_branch") or ""), self._send(CONTENTS, "GET", "")[1])

    def token_owner(self) -> str:
        user = self._client(CONTENTS).requestJsonAndCheck("GET", "/user")[1]
        return _one(lambda data: str(data["login"]), user)

    def permission(self, login: str) -> str:
        with suppress(KeyError, TypeError):
            return self._repo(CONTENTS).get_collaborator_permission(login)
        return "none"

    def run(self, run_id: int) -> WorkflowRun:
        return _one(self._run, self._send(ACTIONS, "GET", f"/actions/runs/{run_id}")[1])

    def runs(self, workflow: str = "", workflow_id: int = 0, **filters: Any) -> Iterator[list[WorkflowRun]]:
        """Pages of runs, of the workflow with that path or id if one is given.

        A filtered list comes from a search index, and may be weeks out of date.
        """
        repo, file_name = self._repo(ACTIONS), workflow.rpartition("/")[2]

        def is_wanted(run: WorkflowRun) -> bool:
            if workflow_id and run.workflow_id:
                return run.workflow_id == workflow_id
            return not (workflow and run.path) or run.path.rpartition("/")[2] == file_name

        names: list[str | int] = [name for name in (workflow_id, file_name) if name]
        names.append("")  # The list of all workflows' runs.
        for name in (name for name in names if name not in self._missing_lists):
            listed = repo.get_workflow(name).get_runs if name else repo.get_workflow_runs
            try:
                for number, page in enumerate(_pages(listed(**filters))):
                    runs = list(filter(is_wanted, _each(self._run, page)))
                    if names[0] and not (name or runs or number or filters):
                        break  # No list knows this workflow: its name may be mistyped.
                    yield runs
                else:
                    return
            except NotFound as error:
                self._missing_lists[name] = error
        raise self._missing_lists[names[0]]

    def jobs(self, run_id: int, attempt: int | None = None) -> list[RunJob]:
        """Of the newest attempt, unless another is named. PyGithub's `jobs` would fetch the run first."""
        url = f"{self._root}/actions/runs/{run_id}{f'/attempts/{attempt}' if attempt else ''}/jobs"
        jobs = PaginatedList(WorkflowJob, self._client(ACTIONS), url, list_item="jobs")
        return list(_each(RunJob.read, _items(jobs)))

    def known_jobs(self, run_id: int) -> list[RunJob]:
        """Empty when they cannot be read, which leaves the run's own conclusion to go by."""
        with suppress(Unavailable):
            return self.jobs(run_id)
        return []

    def annotations(self, job_id: int) -> list[str]:
        """What GitHub says about a job beside its log. Empty in a private repository without `checks: read`."""
        with suppress(Unavailable):
            listed = self._send(CHECKS, "GET", f"/check-runs/{job_id}/annotations?per_page=100")[1]
            return list(_each(lambda item: str(item["message"]), listed))
        return []

    def job_log(self, job_id: int) -> str:
        """Empty when the log has expired, or the job still runs."""
        try:
            headers, data = self._send(ACTIONS, "GET", f"/actions/jobs/{job_id}/logs")
        except ApiError:
            return ""
        if "location" in headers:
            return logs.download(headers["location"])
        return data if isinstance(data, str) else ""  # A proxy has followed the link.

    def pull(self, number: int) -> Pull:
        return _one(self._pull, self._send(READ_PULLS, "GET", f"/pulls/{number}")[1])

    def pulls_of(self, sha: str) -> list[Pull]:
        """In a fork, GitHub also lists those of the repository that it was forked from. They are left out."""
        try:
            pulls = next(_pages(self._repo(READ_PULLS).get_commit(sha).get_pulls()))
        except ApiError as error:
            if error.status in (404, 409, 422):
                return []
            raise
        return [pull for pull in _each(self._pull, pulls) if not pull.elsewhere]

    def issues_by(self, login: Any, state: str) -> Iterator[Post]:
        issues = self._repo(READ_ISSUES).get_issues(
            creator=login, state=state, sort="updated", direction="desc"
        )
        return _each(Post.of_issue, (issue for issue in _items(issues) if not issue.get("pull_request")))

    def comments_on(self, issue: int) -> Iterator[Post]:
        comments = self._repo(READ_PULLS).get_issue(issue).get_comments()
        return _each(partial(Post.of_comment, issue=issue), _items(comments))

    def recent_comments(self) -> Iterator[list[Post]]:
        """Pages of the whole repository's comments, the last edited first."""
        comments = self._repo(READ_PULLS).get_issues_comments(sort="updated", direction="desc")
        return (list(_each(Post.of_comment, page)) for page in _pages(comments))

    def read(self, place: Place) -> Post:
        try:
            return _one(partial(Post.at, place), self._send(READ_ISSUES, "GET", place.path)[1])
        except NotFound:
            listed = self.comments_on(place.issue) if place.comment else self._newest_issues()
            if post := next((post for post in listed if post.place == place), None):
                return post
            raise

    def edit(self, place: Place, state: str = "", **fields: str) -> Post:
        """Only an issue has a `state`, so a comment's is passed over."""
        if state and not place.comment:
            fields |= {"state": state} | ({"state_reason": "completed"} if state == "closed" else {})
        permission = WRITE_PULLS if place.comment else WRITE_ISSUES
        return _one(partial(Post.at, place), self._send(permission, "PATCH", place.path, fields)[1])

    def comment(self, issue: int, body: str, *, on_pull: bool) -> Post:
        on = self._repo(WRITE_PULLS if on_pull else WRITE_ISSUES).get_issue(issue)
        return self._create_once(
            lambda: _one(partial(Post.of_comment, issue=issue), on.create_comment(body).raw_data),
            lambda: self.comments_on(issue),
            body,
        )

    def open_issue(self, title: str, body: str) -> Post:
        create = self._repo(WRITE_ISSUES).create_issue
        return self._create_once(
            lambda: _one(Post.of_issue, create(title, body).raw_data), self._newest_issues, body
        )

    def react(self, issue: int, comment: int, content: str) -> None:
        self._repo(WRITE_ISSUES).get_issue(issue).get_comment(comment).create_reaction(content)

    def remove_label(self, issue: int, label: str) -> None:
        """PyGithub's `remove_from_labels` leaves a slash in the name unescaped."""
        with suppress(NotFound):  # Someone took it off first.
            self._send(WRITE_PULLS, "DELETE", f"/issues/{issue}/labels/{quote(label, safe='')}")

    def _create_once(self, create: Callable[[], Post], look: Callable[[], Iterable[Post]], body: str) -> Post:
        """GitHub may answer 502 to a request that worked, so look for the post before sending it again."""
        for attempt in itertools.count(1):
            try:
                return create()
            except (NoAnswer, PartialAnswer) as error:
                failure = error
            self._wait(backoff(attempt))
            if posted := next((post for post in look() if post.body.strip() == body.strip()), None):
                return posted
            if attempt == ATTEMPTS or isinstance(failure, PartialAnswer):
                break
        raise failure

    def _newest_issues(self) -> Iterator[Post]:
        return _each(Post.of_issue, next(_pages(self._repo(READ_ISSUES).get_issues(state="all"))))

    def _pull(self, data: Json) -> Pull:
        return Pull.read(data, self._ours)

    def _run(self, data: Json) -> WorkflowRun:
        """Only a pull request's run needs to say where its commits come from."""
        own = {} if str(data.get("event")).startswith("pull_request") else {"head_repository": self._ours}
        return WorkflowRun.read({**own, **data}, self._ours)

    def _repo(self, permission: str) -> Repository:
        """Lazy, like all that it returns: getting one costs no request."""
        return Repository(self._client(permission), url=self._root)

    def _send(self, permission: str, verb: str, path: str, body: Json | None = None) -> tuple[Json, Any]:
        return self._client(permission).requestJsonAndCheck(verb, self._root + path, input=body)


def _one(read: Callable[[Json], T], data: Json) -> T:
    try:
        return read(data)
    except (AttributeError, KeyError, TypeError) as error:
        raise PartialAnswer(0, errors.incomplete_answer(error)) from None


def _each(read: Callable[[Json], T], items: Iterable[Json]) -> Iterator[T]:
    """An item that cannot be read is left out, and the rest of its list still counts."""
    for item in items:
        with suppress(PartialAnswer):
            yield _one(read, item)


def _pages(listed: PaginatedList[Any]) -> Iterator[list[Json]]:
    """As GitHub sent them. An item's own `raw_data`, or a field that it lacks, would cost a request."""
    for page in itertools.islice(listed.pages(), MOST_PAGES):
        yield [GithubObject.raw_data.__get__(item) for item in page]


def _items(listed: PaginatedList[Any]) -> Iterator[Json]:
    return itertools.chain.from_iterable(_pages(listed))
