"""Gets the actions and reusable workflows of other repositories, each once."""

import contextlib
import os
import re
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from firstbad.git.clone import copy_of
from firstbad.git.download import DownloadFailed, download
from firstbad.git.repo import Repo
from firstbad.git.store import Store, without_password
from firstbad.report.errors.other_actions import NotFetched
from firstbad.report.messages.other_actions import ActionNote
from firstbad.workflow.syntax.remote import RemoteFiles, RemoteName, fetch_nothing

GITHUB = "https://github.com"
_OVER_SSH = re.compile(r"(?P<host>ssh://[^/]+/|[\w.-]+@[\w.-]+:)(?P<owner>[\w.-]+/)")


@dataclass
class _Downloads:
    done: dict[tuple[str, str], RemoteFiles | DownloadFailed] = field(default_factory=dict)
    unreachable: DownloadFailed | None = None  # One wait for GitHub is enough.
    lock: threading.Lock = field(default_factory=threading.Lock)


_BY_REPOSITORY: WeakKeyDictionary[Repo, _Downloads] = WeakKeyDictionary()


class Fetcher:
    """The `fetch` of `load_workflow`. It has git's own settings, and never the job's token.

    Fetchers with the same `repo` share what they fetch. `name` is that repository's name on the server, and
    `commits` has the commit to take for each `owner/name@ref`.
    """

    def __init__(
        self,
        repo: Repo | None = None,
        name: str = "",
        server_url: str = "",
        commits: Mapping[str, str] | None = None,
    ) -> None:
        self._server = (os.environ.get("GITHUB_SERVER_URL") or server_url or GITHUB).rstrip("/")
        self._repo, self._name = repo, name.lower()
        self._commits = {
            _key(*uses.split("@", 1)): sha for uses, sha in (commits or {}).items() if "@" in uses
        }
        self._downloads = _BY_REPOSITORY.setdefault(repo, _Downloads()) if repo else _Downloads()
        self.notes: dict[str, None] = {}
        self.fetched: dict[str, str] = {}  # The commit of each `owner/name@ref`.

    def __call__(self, name: RemoteName) -> RemoteFiles:
        title, wanted = f"{name.repository}@{name.ref}", self.logged_commit(name)
        try:
            files = self._first_of(name.repository, wanted, name.ref)
        except DownloadFailed as failure:
            offline = failure.unreachable and self._server == GITHUB
            raise NotFetched(title, str(failure), offline, without_password(self._server)) from None
        if wanted and wanted != files.commit and not self._is_cached(name.repository, wanted):
            self.notes[ActionNote.COMMIT_GONE.format(name=title, wanted=wanted, got=files.commit)] = None
        self.fetched[title] = files.commit
        return files

    def logged_commit(self, name: RemoteName) -> str | None:
        return self._commits.get(_key(name.repository, name.ref))

    def workflows_only(self, name: RemoteName) -> RemoteFiles:
        """Enough to list and choose jobs. Fetching every action too would take minutes."""
        return self(name) if name.path.startswith(".github/workflows/") else fetch_nothing(name)

    def _is_cached(self, repository: str, ref: str) -> bool:
        """The id in a log may be an annotated tag's, and so differ from its commit's."""
        return isinstance(self._downloads.done.get((repository.lower(), ref)), RemoteFiles)

    def _first_of(self, repository: str, commit: str | None, ref: str) -> RemoteFiles:
        with contextlib.suppress(DownloadFailed):
            if commit:
                return self._once(repository, commit)
        return self._once(repository, ref)

    def _once(self, repository: str, ref: str) -> RemoteFiles:
        downloads, key = self._downloads, (repository.lower(), ref)
        with downloads.lock:
            if key not in downloads.done:
                try:
                    downloads.done[key] = self._download(repository, ref)
                except DownloadFailed as failure:
                    downloads.done[key] = failure
        if isinstance(found := downloads.done[key], DownloadFailed):
            raise DownloadFailed(str(found), found.unreachable)
        return found

    def _download(self, repository: str, ref: str) -> RemoteFiles:
        url, downloads = f"{self._server}/{repository}", self._downloads
        try:
            if downloads.unreachable:
                raise downloads.unreachable
            return RemoteFiles(without_password(url), *download(url, ref))
        except DownloadFailed as failure:
            if failure.unreachable and not any(isinstance(it, RemoteFiles) for it in downloads.done.values()):
                downloads.unreachable = failure
            for other, other_ref in self._other_ways(repository, ref, failure.unreachable):
                with contextlib.suppress(DownloadFailed):
                    return RemoteFiles(without_password(url), *download(other, other_ref))
            raise

    def _other_ways(self, repository: str, ref: str, is_offline: bool) -> Iterator[tuple[str, str]]:
        """To a private repository: it is the one under test, the action has a copy, or SSH lets the user in."""
        if self._repo is None:
            return
        if repository.lower() == self._name:
            yield from ((str(self._repo.git_dir), local) for local in (f"origin/{ref}", ref))
        store = self._repo if isinstance(self._repo, Store) else None
        if (copy := copy_of((store and store.source) or self._repo, repository)).exists():
            yield str(copy), ref
        ssh = _OVER_SSH.match((store and store.origin) or "")
        if ssh and not is_offline and repository.lower().startswith(ssh["owner"].lower()):
            yield ssh["host"] + repository, ref


def _key(action: str, ref: str) -> tuple[str, str]:
    return "/".join(action.lower().split("/")[:2]), re.sub("^refs/(?:heads|tags)/", "", ref)
