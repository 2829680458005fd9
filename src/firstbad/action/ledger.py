"""Finds our own earlier posts. Anyone can type a marker, so the author must be ours too."""

import itertools
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from firstbad.action.console import Console
from firstbad.action.record import Record
from firstbad.action.settings import Inputs
from firstbad.github.api import Api
from firstbad.github.connection import PAGE_SIZE, ApiError
from firstbad.github.types import Post

COMMENT_PAGES = 5


class Entry(NamedTuple):
    post: Post
    record: Record


class Ledger:
    def __init__(self, api: Api, inputs: Inputs, console: Console) -> None:
        self._api = api
        self._inputs = inputs
        self._console = console

    def entry(self, post: Post) -> Entry | None:
        record = Record.of(post.body)
        return Entry(post, record) if record and post.author in (self._inputs.bot, self._login) else None

    def breakages(
        self, workflow: str, branch: str, since: float, suspects: Iterable[str] = ()
    ) -> list[Entry]:
        """Those written or edited since then, at least. What the token may not read is left out.

        Where the repository's comments cannot be listed, the pull requests of `suspects` are read instead.
        """
        found: list[Entry] = []
        for posts in (self._comments(since, suspects), itertools.islice(self._issues("all"), PAGE_SIZE)):
            try:
                found += self._ours(posts)
            except ApiError as error:
                if not error.withheld:
                    raise
                self._console.warn(f"Earlier reports cannot be read. {error}")
        wanted = ("breakage", workflow, branch)
        return [
            entry
            for entry in found
            if (entry.record.kind, entry.record.spot.workflow, entry.record.branch) == wanted
        ]

    def comment_with(self, key: str, issue: int) -> Entry | None:
        return self._first_with(key, self._api.comments_on(issue))

    def issue_with(self, key: str, state: str) -> Entry | None:
        return self._first_with(key, (post for post in self._issues(state) if post.open or state == "all"))

    @cached_property
    def _login(self) -> str:
        """An installation's token, such as the job's own, cannot ask who it is."""
        if self._inputs.token.startswith(("ghp_", "gho_", "ghu_", "github_pat_")):
            try:
                return self._api.token_owner()
            except ApiError as error:
                if error.uncertain:
                    raise
        return self._inputs.bot

    def _issues(self, state: str) -> Iterator[Post]:
        yield from self._api.issues_by(self._login, state)

    def _comments(self, since: float, suspects: Iterable[str]) -> Iterator[Post]:
        try:
            yield from self._comments_since(since)
        except ApiError as error:
            if error.status != 404:
                raise
            for number in {pull.number for sha in suspects for pull in self._api.pulls_of(sha)}:
                yield from self._api.comments_on(number)

    def _comments_since(self, since: float) -> Iterator[Post]:
        for page in itertools.islice(self._api.recent_comments(), COMMENT_PAGES):
            yield from page
            if page and 0 < page[-1].updated < since:
                return

    def _ours(self, posts: Iterable[Post]) -> Iterator[Entry]:
        return filter(None, map(self.entry, posts))

    def _first_with(self, key: str, posts: Iterable[Post]) -> Entry | None:
        return next((entry for entry in self._ours(posts) if entry.record.key == key), None)
