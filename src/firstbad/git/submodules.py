"""Finds the objects of the submodules that a commit points at."""

import posixpath
import threading
from pathlib import Path

from firstbad.errors import Untestable
from firstbad.git import history
from firstbad.git.repo import GitError, Repo
from firstbad.git.store import Store

GITLINK = "160000"


class Submodules:
    """One store for each submodule, borrowed from the user's copy or fetched once for the search."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._stores: dict[tuple[Path, str, str], Store] = {}
        self._lock = threading.Lock()

    def at(self, store: Store, sha: str) -> dict[str, tuple[Store, str]]:
        """By path, the store and the commit of each submodule."""
        declared = declared_submodules(store, sha)
        by_path = {entry["path"]: name for name, entry in declared.items() if entry.get("path")}
        if not by_path:
            return {}
        found = {}
        for row in store.paths("--literal-pathspecs", "ls-tree", "-z", sha, "--", *by_path):
            facts, _, path = row.partition("\t")
            mode, _, pinned = facts.split()
            if mode == GITLINK and path in by_path and declared[by_path[path]].get("update") != "none":
                name = by_path[path]
                with self._lock:
                    found[path] = (
                        self._holding(store, name, path, declared[name].get("url", ""), pinned),
                        pinned,
                    )
        return found

    def _holding(self, parent: Store, name: str, path: str, url: str, pinned: str) -> Store:
        key = (parent.folder, name, url)
        if key not in self._stores:
            self._stores[key] = self._open(parent, name, path, url)
        store = self._stores[key]
        if not history.find(store, pinned):
            problem = store.deepen()
            if not history.find(store, pinned):
                problem = store.fetch(pinned) or problem
            if not history.find(store, pinned):
                raise Untestable(f"submodule `{path}` cannot be fetched: {problem}")
        return store

    def _open(self, parent: Store, name: str, path: str, url: str) -> Store:
        folder = self._folder / str(len(self._stores))
        copy = _users_copy(parent.source, name, path) if parent.source else None
        store = Store.of(copy, folder) if copy else Store.empty(folder, parent.object_format, parent.env)
        if url.startswith(("./", "../")):
            url = beside(parent.origin or str(parent.source.folder if parent.source else ""), url)
        store.origin = store.origin or url
        # A commit chooses the address, so it may name no helper program.
        store.env["GIT_ALLOW_PROTOCOL"] = "file:git:http:https:ssh"
        return store


def declared_submodules(store: Repo, sha: str) -> dict[str, dict[str, str]]:
    listing = store.call("config", "-z", "--blob", f"{sha}:.gitmodules", "--get-regexp", r"^submodule\.")
    declared: dict[str, dict[str, str]] = {}
    for row in listing.out.decode(errors="surrogateescape").split("\0"):
        key, _, value = row.partition("\n")
        name, _, setting = key.removeprefix("submodule.").rpartition(".")
        if name and ".." not in Path(name).parts and not Path(name).is_absolute():
            declared.setdefault(name, {})[setting] = value
    return {name: entry for name, entry in declared.items() if _stays_inside(entry.get("path", ""))}


def _stays_inside(path: str) -> bool:
    return not posixpath.isabs(path) and ".." not in path.split("/")


def _users_copy(source: Repo, name: str, path: str) -> Repo | None:
    places = [
        source.git_dir / "modules" / name,
        source.common_dir / "modules" / name,
        source.folder / path / ".git",
    ]
    for place in places:
        if (place / "objects").is_dir():
            # Its own work tree setting may name a folder that is gone.
            copy = Repo(place, {**source.env, "GIT_DIR": str(place), "GIT_WORK_TREE": str(place)})
            try:
                if copy.common_dir.is_dir():
                    return copy
            except GitError:
                continue
    return None


def beside(base: str, relative: str) -> str:
    """A relative submodule address is counted from the superproject's."""
    base, joint = base.rstrip("/"), "/"
    for part in relative.split("/"):
        if part == "..":
            cut = max(base.rfind("/"), base.rfind(":"))
            base, joint = base[:cut], base[cut : cut + 1]
        elif part not in (".", ""):
            base, joint = f"{base}{joint}{part}", "/"
    return base
