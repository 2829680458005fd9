"""Fetches the actions and workflows in the owner's private repositories, while the clone still has the token."""

import contextlib
import posixpath
import re
from collections.abc import Iterator, Mapping
from functools import partial

from firstbad.action.context import ActionContext
from firstbad.action.plan import PlannedSearch
from firstbad.errors import FirstbadError
from firstbad.git import history
from firstbad.git.repo import Repo
from firstbad.replay.executor import MAX_VERSIONS_AHEAD
from firstbad.replay.fetching import Fetcher
from firstbad.report.errors.other_actions import NotFetched
from firstbad.text import decode
from firstbad.workflow.syntax.model import Read
from firstbad.workflow.syntax.remote import RemoteName

MAX_NAMES = 100
_USES = re.compile(r"""(?m)^[^#\n]{0,200}?\buses["']?: *["']?([^\s"',}#]+)""")


def fetch_private_actions(action: ActionContext, search: PlannedSearch) -> None:
    """Those that the workflow leads to, in each of its versions. Never for a fork's code, which could read them."""
    path, (older, newer) = search.check.workflow, search.ends
    if search.fork or not path:
        return
    edits = list(history.files_touched(action.repo, older, newer, [path])) if older else []
    shas = [search.source or search.bad, *([older, *edits[:MAX_VERSIONS_AHEAD]] if edits else [])]
    owner, seen = action.runner.repository.lower().partition("/")[0], set[str]()
    waiting: list[tuple[Read, str]] = [(partial(history.read_file, action.repo, sha), path) for sha in shas]
    for read, place in waiting:
        for uses in _used(read, place):
            if uses.startswith(("./", "$/")):
                if (read, uses[2:]) not in waiting and len(waiting) < MAX_NAMES * len(shas):
                    waiting.append((read, uses[2:]))
            elif uses.lower().startswith(f"{owner}/") and uses not in seen and len(seen) < MAX_NAMES:
                seen.add(uses)
                with contextlib.suppress(FirstbadError):  # The search says so, if its job needs this one.
                    remote = RemoteName.of(uses)
                    waiting.append((_fetched(action, remote, search.hints.red.actions), remote.path))


def _fetched(action: ActionContext, remote: RemoteName, logged: Mapping[str, str]) -> Read:
    clone, server_url, name = action.clone, action.runner.server_url, action.runner.repository

    def fetcher() -> Fetcher:  # With a `Repo` of its own, so that it remembers no failure.
        return Fetcher(Repo(clone.repo.folder), name, server_url, logged)

    try:
        return fetcher()(remote).read
    except NotFetched:
        for ref in filter(None, (fetcher().logged_commit(remote), remote.ref)):
            clone.fetch_other(remote.repository, f"{server_url}/{remote.repository}", ref)
        return fetcher()(remote).read


def _used(read: Read, place: str) -> Iterator[str]:
    for name in ("",) if place.endswith((".yml", ".yaml")) else ("action.yml", "action.yaml"):
        with contextlib.suppress(FirstbadError):
            yield from _USES.findall(decode(read(posixpath.normpath(posixpath.join(place, name))) or b""))
