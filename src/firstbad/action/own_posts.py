"""Finds our own earlier posts. Anyone can type a marker, so the author must be ours too."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from firstbad.action.console import Console
from firstbad.action.inputs import Inputs
from firstbad.action.marker import Record
from firstbad.github.api import Api
from firstbad.github.client import PAGE_SIZE
from firstbad.github.errors import ApiError, Unavailable
from firstbad.github.types import Post
from firstbad.report.messages import action_log as log

COMMENT_PAGES = 5


class OwnPost(NamedTuple):
    post: Post
    record: Record


class OwnPosts:
    def __init__(self, api: Api, inputs: Inputs, console: Console) -> None:
        self._api, self._inputs, self._console = api, inputs, console

    def recognise(self, post: Post) -> OwnPost | None:
        record = Record.of(post.body)
        return OwnPost(post, record) if record and post.author in (self._inputs.bot, self._login) else None

    def breakages(
        self, workflow: str, branch: str, since: float, suspects: Iterable[str] = ()
    ) -> list[OwnPost]:
        """Those written or edited since then, at least. What the token may not read is left out.

        Where the repository's comments cannot be listed, the pull requests of `suspects` are read instead.
        """
        found: list[OwnPost] = []
        for posts in (self._comments(since, suspects), itertools.islice(self._issues("all"), PAGE_SIZE)):
            try:
                found += self._ours(posts)
            except Unavailable as error:
                self._console.warn(log.REPORTS_UNREADABLE.format(error=error))
        wanted = ("breakage", workflow, branch)
        return [
            OwnPost(post, one)
            for post, record in {own.post.place: own for own in found}.values()
            for one in record.each_check
            if (one.kind, one.check.workflow, one.branch) == wanted
        ]

    def comment_with(self, key: str, issue: int) -> OwnPost | None:
        return self._first(lambda record: record.key == key, self._api.comments_on(issue))

    def issue_with(self, key: str, state: str) -> OwnPost | None:
        """A release's issue is about that release, whatever else the same check finds."""
        issues = (post for post in self._issues(state) if post.open or state == "all")
        return self._first(lambda record: record.key == key and not record.releases, issues)

    def issue_about(self, releases: Iterable[str]) -> OwnPost | None:
        wanted = set(releases)
        return self._first(lambda record: not wanted.isdisjoint(record.releases), self._issues("all"))

    @cached_property
    def _login(self) -> str:
        """An installation's token, such as the job's own, cannot ask who it is."""
        if self._inputs.token.startswith(("ghp_", "gho_", "ghu_", "github_pat_")):
            with suppress(ApiError):
                return self._api.token_owner()
        return self._inputs.bot

    def _issues(self, state: str) -> Iterator[Post]:
        yield from self._api.issues_by(self._login, state)

    def _comments(self, since: float, suspects: Iterable[str]) -> Iterator[Post]:
        try:
            for page in itertools.islice(self._api.recent_comments(), COMMENT_PAGES):
                yield from page
                if page and 0 < page[-1].updated < since:
                    return
        except Unavailable as error:
            if error.status == 403:  # Nor may the others be read.
                raise
            if error.status != 404:
                self._console.warn(log.REPORTS_UNREADABLE.format(error=error))
            for number in {pull.number for sha in suspects for pull in self._api.pulls_of(sha)}:
                yield from self._api.comments_on(number)

    def _ours(self, posts: Iterable[Post]) -> Iterator[OwnPost]:
        return filter(None, map(self.recognise, posts))

    def _first(self, fits: Callable[[Record], bool], posts: Iterable[Post]) -> OwnPost | None:
        return next((own for own in self._ours(posts) if fits(own.record)), None)
