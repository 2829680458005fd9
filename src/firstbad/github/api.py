"""The questions that we put to one repository on GitHub, and the changes that we make there."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import quote

from firstbad.github import logs
from firstbad.github.connection import ATTEMPTS, ApiError, Connection, backoff
from firstbad.github.types import Job, Json, Place, Post, Pull, Run

ACTIONS = "actions: read"
READ_ISSUES = "issues: read"
READ_PULLS = "pull-requests: read"
WRITE_ISSUES = "issues: write"
WRITE_PULLS = "pull-requests: write"
MOST_PAGES = 10  # Also where GitHub itself ends a filtered list of runs.


class Api:
    def __init__(self, connection: Connection, repository: str, repository_id: int | None = None) -> None:
        self._connection = connection
        self._home = {"full_name": repository, "id": repository_id}
        self._absent: dict[str, ApiError] = {}
        self._root = f"/repos/{repository}"

    def default_branch(self) -> str:
        return str(self._get("", "contents: read").get("default_branch") or "")

    def token_owner(self) -> str:
        return str(self._connection.send("GET", "/user", "contents: read").data["login"])

    def permission(self, login: str) -> str:
        answer = self._get(f"/collaborators/{_part(login)}/permission", "contents: read")
        return str(answer.get("permission") or "none") if isinstance(answer, dict) else "none"

    def run(self, run_id: int) -> Run:
        return self._run(self._get(f"/actions/runs/{run_id}", ACTIONS))

    def runs(self, workflow: str = "", workflow_id: int = 0, **filters: str) -> Iterator[list[Run]]:
        """Pages of runs, of the workflow with that path or id if one is given.

        A filtered list comes from a search index, and may be weeks out of date.
        """

        def is_wanted(run: Run) -> bool:
            if workflow_id and run.workflow_id:
                return run.workflow_id == workflow_id
            return not (workflow and run.path) or _file_name(run.path) == _file_name(workflow)

        names = filter(None, (workflow_id, _file_name(workflow)))
        paths = [*(f"/actions/workflows/{_part(str(name))}/runs" for name in names), "/actions/runs"]
        for path in (path for path in paths if path not in self._absent):
            try:
                for number, page in enumerate(self._pages(path, ACTIONS, filters, "workflow_runs")):
                    runs = list(filter(is_wanted, map(self._run, page)))
                    if len(paths) > 1 and path == paths[-1] and not (runs or number or filters):
                        break  # No list knows this workflow: its name may be mistyped.
                    yield runs
                else:
                    return
            except ApiError as error:
                if error.status != 404:
                    raise
                self._absent[path] = error
        raise self._absent[paths[0]]

    def jobs(self, run_id: int, attempt: int | None = None) -> list[Job]:
        """Of the newest attempt, unless another is named."""
        path = f"/actions/runs/{run_id}{f'/attempts/{attempt}' if attempt else ''}/jobs"
        return [Job.read(job) for page in self._pages(path, ACTIONS, {}, "jobs") for job in page]

    def known_jobs(self, run_id: int) -> list[Job]:
        """Empty when they cannot be read, which leaves the run's own conclusion to go by."""
        try:
            return self.jobs(run_id)
        except ApiError as error:
            if not error.withheld:
                raise
            return []

    def job_log(self, job_id: int) -> str:
        """Empty when the log has expired, or the job still runs."""
        try:
            answer = self._connection.send("GET", f"{self._root}/actions/jobs/{job_id}/logs", ACTIONS)
        except ApiError:
            return ""
        if "location" in answer.headers:
            return logs.download(answer.headers["location"])
        return answer.data if isinstance(answer.data, str) else ""  # A proxy has followed the link.

    def pull(self, number: int) -> Pull:
        return Pull.read(self._get(f"/pulls/{number}", READ_PULLS), self._home)

    def pulls_of(self, sha: str) -> list[Pull]:
        try:
            return [
                Pull.read(pull, self._home)
                for pull in next(self._pages(f"/commits/{sha}/pulls", READ_PULLS, {}))
            ]
        except ApiError as error:
            if error.status in (404, 409, 422):
                return []
            raise

    def issues_by(self, login: str, state: str) -> Iterator[Post]:
        query = {"creator": login, "state": state, "sort": "updated", "direction": "desc"}
        for page in self._pages("/issues", READ_ISSUES, query):
            yield from (Post.of_issue(issue) for issue in page if not issue.get("pull_request"))

    def comments_on(self, issue: int) -> Iterator[Post]:
        for page in self._pages(f"/issues/{issue}/comments", READ_PULLS, {}):
            yield from (Post.of_comment(comment, issue) for comment in page)

    def recent_comments(self) -> Iterator[list[Post]]:
        """Pages of the whole repository's comments, the last edited first."""
        for page in self._pages("/issues/comments", READ_PULLS, {"sort": "updated", "direction": "desc"}):
            yield [Post.of_comment(comment) for comment in page]

    def read(self, place: Place) -> Post:
        try:
            return _post(place, self._get(_path(place), READ_ISSUES))
        except ApiError as error:
            if error.status != 404:
                raise
            listed = self.comments_on(place.issue) if place.comment else self._newest_issues()
            if post := next((post for post in listed if post.place == place), None):
                return post
            raise

    def edit(self, place: Place, **fields: str) -> Post:
        needs = WRITE_PULLS if place.comment else WRITE_ISSUES
        return _post(place, self._change("PATCH", _path(place), needs, fields))

    def comment(self, issue: int, body: str, *, on_pull: bool) -> Post:
        def create() -> Post:
            needs = WRITE_PULLS if on_pull else WRITE_ISSUES
            return Post.of_comment(
                self._change("POST", f"/issues/{issue}/comments", needs, {"body": body}), issue
            )

        return self._create_once(create, lambda: self.comments_on(issue), body)

    def open_issue(self, title: str, body: str) -> Post:
        def create() -> Post:
            return Post.of_issue(
                self._change("POST", "/issues", WRITE_ISSUES, {"title": title, "body": body})
            )

        return self._create_once(create, self._newest_issues, body)

    def react(self, comment: int, content: str) -> None:
        self._change("POST", f"/issues/comments/{comment}/reactions", WRITE_ISSUES, {"content": content})

    def remove_label(self, issue: int, label: str) -> None:
        try:
            self._change("DELETE", f"/issues/{issue}/labels/{_part(label)}", WRITE_PULLS, None)
        except ApiError as error:
            if error.status != 404:  # Someone took it off first.
                raise

    def _create_once(self, create: Callable[[], Post], look: Callable[[], Iterable[Post]], body: str) -> Post:
        """GitHub may answer 502 to a request that worked, so look for the post before sending it again."""
        for attempt in range(1, ATTEMPTS):
            try:
                return create()
            except ApiError as error:
                if not error.uncertain:
                    raise
            self._connection.wait(backoff(attempt))
            if twin := next((post for post in look() if post.body.strip() == body.strip()), None):
                return twin
        return create()

    def _newest_issues(self) -> Iterator[Post]:
        return map(Post.of_issue, next(self._pages("/issues", READ_ISSUES, {"state": "all"})))

    def _run(self, data: Json) -> Run:
        """Only a pull request's run needs to say where its commits come from."""
        own = {} if str(data.get("event")).startswith("pull_request") else {"head_repository": self._home}
        return Run.read({**own, **data}, self._home)

    def _get(self, path: str, needs: str) -> Any:
        return self._connection.send("GET", self._root + path, needs).data

    def _change(self, verb: str, path: str, needs: str, body: Mapping[str, str] | None) -> Any:
        return self._connection.send(verb, self._root + path, needs, body=body).data

    def _pages(self, path: str, needs: str, query: Mapping[str, str], key: str = "") -> Iterator[list[Any]]:
        return itertools.islice(self._connection.pages(self._root + path, needs, query, key), MOST_PAGES)


def _part(text: str) -> str:
    return quote(text, safe="")


def _file_name(path: str) -> str:
    return path.rpartition("/")[2]


def _path(place: Place) -> str:
    return f"/issues/comments/{place.comment}" if place.comment else f"/issues/{place.issue}"


def _post(place: Place, data: Any) -> Post:
    data = {"id": place.comment, "number": place.issue, **(data or {})}
    return Post.of_comment(data, place.issue) if place.comment else Post.of_issue(data)
