"""Finds the objects of the submodules that a commit points at."""

import posixpath
import threading
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from firstbad.git import history
from firstbad.git.repo import GITLINK, PLAIN_PROTOCOLS, GitError, Repo
from firstbad.git.store import Store


class Pin(NamedTuple):
    store: Store
    sha: str
    problem: str | None  # Why the store lacks that commit.


class Submodules:
    """One store for each submodule, borrowed from the user's copy or fetched once for the search."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._stores: dict[tuple[Path, str, str], Store] = {}
        self._fetched: dict[Path, str | None] = {}  # By store, what went wrong with fetching all of it.
        self._left_out: set[tuple[Path, str]] = set()
        self._lock = threading.Lock()

    def leave_out_missing(self, store: Store, sha: str) -> dict[str, str]:
        """What this commit must do without, all commits do without, or they could not be compared."""
        problems = {}
        for path, pin in self.at(store, sha).items():
            if pin.problem:
                self._left_out.add((store.folder, path))
                problems[path] = pin.problem
            else:
                inside = self.leave_out_missing(pin.store, pin.sha)
                problems |= {f"{path}/{inner}": problem for inner, problem in inside.items()}
        return problems

    def at(self, store: Store, sha: str) -> dict[str, Pin]:
        """A commit's submodules, by path."""
        wanted = {path: (name, url) for name, url, path in declared_submodules(store, sha)}
        if not wanted:
            return {}
        pins = {}
        for row in store.paths("--literal-pathspecs", "ls-tree", "-z", sha, "--", *wanted):
            facts, _, path = row.partition("\t")
            mode, _, pinned = facts.split()
            if mode == GITLINK and path in wanted and (store.folder, path) not in self._left_out:
                with self._lock:
                    pins[path] = self._pin(store, path, *wanted[path], pinned)
        return pins

    def _pin(self, parent: Store, path: str, name: str, url: str, pinned: str) -> Pin:
        key = (parent.folder, name, url)
        if key not in self._stores:
            self._stores[key] = self._open(parent, name, path, url)
        store = self._stores[key]
        if store.folder not in self._fetched and not history.find(store, pinned):
            self._fetched[store.folder] = store.deepen()
        if history.find(store, pinned):
            return Pin(store, pinned, None)
        return Pin(store, pinned, self._fetched[store.folder] or store.fetch(pinned))

    def _open(self, parent: Store, name: str, path: str, url: str) -> Store:
        folder = self._folder / str(len(self._stores))
        copy = _users_copy(parent.source, name, path) if parent.source else None
        store = Store.of(copy, folder) if copy else Store.empty(folder, parent.object_format, parent.env)
        if url.startswith(("./", "../")):
            url = join_url(parent.origin or str(parent.source.folder if parent.source else ""), url)
        store.origin = store.origin or url
        store.env |= PLAIN_PROTOCOLS
        return store


def declared_submodules(repo: Repo, sha: str) -> list[tuple[str, str, str]]:
    """The name, address and path of each one that `git submodule update` would check out."""
    declared: dict[str, dict[str, str]] = {}
    for key, value in repo.config_matching(r"^submodule\.", "--blob", f"{sha}:.gitmodules"):
        name, _, setting = key.removeprefix("submodule.").rpartition(".")
        if name and ".." not in Path(name).parts and not Path(name).is_absolute():
            declared.setdefault(name, {})[setting] = value
    return [
        (name, entry.get("url", ""), entry["path"])
        for name, entry in declared.items()
        if entry.get("path") and _stays_inside(entry["path"]) and entry.get("update") != "none"
    ]


def _stays_inside(path: str) -> bool:
    return not posixpath.isabs(path) and ".." not in path.split("/")


def _users_copy(source: Repo, name: str, path: str) -> Repo | None:
    for place in (
        source.git_dir / "modules" / name,
        source.common_dir / "modules" / name,
        source.folder / path / ".git",
    ):
        if (place / "objects").is_dir():
            # Its own work tree setting may name a folder that is gone.
            copy = Repo(place, {**source.env, "GIT_DIR": str(place), "GIT_WORK_TREE": str(place)})
            with suppress(GitError):
                if copy.common_dir.is_dir():
                    return copy
    return None


def join_url(base: str, relative: str) -> str:
    """A relative submodule address is counted from the superproject's."""
    base, joint = base.rstrip("/"), "/"
    for part in relative.split("/"):
        if part == "..":
            cut = max(base.rfind("/"), base.rfind(":"))
            base, joint = base[:cut], base[cut : cut + 1]
        elif part not in (".", ""):
            base, joint = f"{base}{joint}{part}", "/"
    return base
