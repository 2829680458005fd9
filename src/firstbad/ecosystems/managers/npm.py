"""npm, and the files that JavaScript's package managers share."""

import posixpath
import re
from collections.abc import Iterator, Set
from typing import Any

from firstbad.ecosystems.interface import DependencyFile, InstallFolder, PackageManager, Versions
from firstbad.ecosystems.moving_back.documents import json_text, manifest_mover, restored
from firstbad.ecosystems.moving_back.graph import EntryId, LockEntry, LockPair, Requirement, Resolved
from firstbad.ecosystems.moving_back.interface import ChangedFile, Mover
from firstbad.ecosystems.parsing import json_object, table

_GROUPS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")


def _manifest(text: str) -> Versions:
    data = json_object(text)
    return (pin for group in _GROUPS for pin in table(data, group).items())


def _manifest_dependencies(text: str) -> object:
    return {key: value for key, value in json_object(text).items() if key.lower().endswith("dependencies")}


def _lock(text: str) -> Versions:
    data = json_object(text)
    installed = (item for item in table(data, "packages").items() if "node_modules/" in item[0])
    flat = [(place.rpartition("node_modules/")[2], table(entry).get("version")) for place, entry in installed]
    return flat or _lock_version_1(data)


def _lock_version_1(scope: Any) -> Versions:
    for name, entry in table(scope, "dependencies").items():
        yield name, table(entry).get("version")
        yield from _lock_version_1(entry)


def _lock_dependencies(text: str) -> object:
    data = json_object(text)
    for own in (data, table(data, "packages", "")):
        own.pop("version", None)
    return data


def package_of(entry: Any) -> str:
    """Of a key and value. The key of an override may have a range, and the packages that lead to it."""
    found = re.search(r"((?:@[^/@>]+/)?[^/@>]+)(?:@(?:[^>]|(?<=[@ |])>)*)?$", str(entry[0])[:500])
    return found[1] if found else ""


def declared(manifest: Any) -> dict[str, str]:
    """The ranges in a package.json, or in an entry of a lock file."""
    return {
        name: str(wanted) for group in reversed(_GROUPS) for name, wanted in table(manifest, group).items()
    }


DEPENDENCY_GROUPS = " ".join(_GROUPS)
MOST_ENTRIES = 200_000  # Versions that need each other in a circle may nest without end.

Entries = dict[str, dict[str, Any]]  # By their folders.


def _move_back_in_manifest(file: ChangedFile) -> Mover:
    places = f"{DEPENDENCY_GROUPS} overrides resolutions pnpm.overrides pnpm.patchedDependencies"
    return manifest_mover(file, json_object, json_text, places, package_of)


def _entries(data: Any, manifest: str) -> Entries:
    def nested(scope: Any, folder: str) -> Iterator[tuple[str, dict[str, Any]]]:
        for name, entry in table(scope, "dependencies").items():
            yield _inside(folder, name), {**entry, "dependencies": entry.get("requires", {})}
            yield from nested(entry, _inside(folder, name))

    return table(data, "packages") or {"": json_object(manifest), **dict(nested(data, ""))}


def _as_version_1(entries: Entries) -> dict[str, Any]:
    scopes: Entries = {"": {}}
    for folder in sorted(entries.keys() - {""}):
        above, _, name = folder.rpartition("node_modules/")
        scopes[folder] = {key: value for key, value in entries[folder].items() if key != "dependencies"}
        scopes[above.rstrip("/")].setdefault("dependencies", {})[name] = scopes[folder]
    return scopes[""]


def _inside(folder: str, name: str) -> str:
    return posixpath.join(folder, "node_modules", name)


def _visible(entries: Entries, folder: str, name: str) -> str | None:
    """Where Node finds a package from a folder."""
    while _inside(folder, name) not in entries:
        if not folder.strip("/"):
            return None
        folder = posixpath.dirname(folder)
    return _inside(folder, name)


def _graph(entries: Entries) -> dict[str, LockEntry]:
    graph = {}
    for folder, entry in entries.items():
        is_local = "node_modules/" not in folder
        peers = table(entry, "peerDependencies").keys() - table(entry, "dependencies").keys()
        wanted = declared(entry if is_local else {**entry, "devDependencies": {}})
        requires = {
            name: Requirement(found, wanted[name], is_peer=name in peers)
            for name in wanted
            if (found := _visible(entries, folder, name))
        }
        name = f"./{folder}" if is_local else folder.rpartition("node_modules/")[2]
        graph[folder] = LockEntry(name, str(entry.get("version")), requires, is_local)
    return graph


def _laid_out(pair: LockPair, walked: dict[EntryId, Resolved], sides: dict[bool, Entries]) -> Entries:
    """A folder for each entry: at the top if it was there, or else below the package that needs it."""
    entries = {
        folder: it for folder, it in sides[False].items() if "node_modules/" not in folder or it.get("link")
    }
    waiting = [(at.key, at) for at in walked if pair[at].is_local]

    def place(folder: str, at: EntryId) -> None:
        if len(entries) > MOST_ENTRIES or len(folder) > 4000:
            raise ValueError
        entries[folder] = sides[at.is_old][at.key]
        waiting.append((folder, at))

    of_project = [target for target, _ in walked[EntryId(False, "")].values()]
    for at in (*of_project, *(at for at in walked if at.key == _inside("", pair[at].name))):
        if _inside("", pair[at].name) not in entries:
            place(_inside("", pair[at].name), at)
    for folder, at in waiting:
        for key, entry in (
            sides[at.is_old].items() if sides[at.is_old][at.key].get("bundleDependencies") else ()
        ):
            if entry.get("inBundle") and key.startswith(f"{at.key}/"):
                entries[folder + key.removeprefix(at.key)] = entry
        for name, (target, wanted) in walked[at].items():
            found = _visible(entries, folder, name)
            if found is None:
                place(_inside("", name), target)
                continue
            may_nest = found != _inside(folder, name) and (pair[at].is_local or not wanted.is_peer)
            if may_nest and str(entries[found].get("version")) != pair[target].version:
                place(_inside(folder, name), target)
    return dict(sorted(entries.items()))


def _move_back_in_lock(file: ChangedFile) -> Mover:
    old_data, new_data = json_object(file.old), json_object(file.new)
    manifest = posixpath.join(posixpath.dirname(file.path), "package.json")
    old, new = (
        _entries(old_data, file.parent.get(manifest, "")),
        _entries(new_data, file.culprit.get(manifest, "")),
    )
    pair = LockPair(_graph(old), _graph(new))

    def rewrite(back: Set[str]) -> str:
        own = {
            folder: restored(old[folder], entry, DEPENDENCY_GROUPS, back, package_of)
            for folder, entry in new.items()
            if "node_modules/" not in folder and folder in old
        }
        entries = _laid_out(pair, pair.walk(back), {True: old, False: new | own})
        if entries == old:
            return file.old
        # Version 2 repeats itself for npm 6, under `dependencies`. Later releases do not read that.
        rest = {key: value for key, value in new_data.items() if key != "dependencies"}
        return json_text(rest | ({"packages": entries} if "packages" in new_data else _as_version_1(entries)))

    return pair.mover(rewrite)


NODE_MODULES = InstallFolder(
    is_at=lambda folder: folder.name == "node_modules",
    manifest="package.json",
    install_line="npm install",
    caches=(".cache", ".vite", ".vite-temp", ".vitest", ".tmp"),
)
MANAGER = PackageManager(
    files=(
        DependencyFile(
            "package.json",
            _manifest,
            dependency_part=_manifest_dependencies,
            move_back=_move_back_in_manifest,
        ),
        DependencyFile(
            "package-lock.json",
            _lock,
            is_lock=True,
            install_line="npm ci",
            dependency_part=_lock_dependencies,
            move_back=_move_back_in_lock,
        ),
        DependencyFile("npm-shrinkwrap.json", _lock, is_lock=True, move_back=_move_back_in_lock),
        DependencyFile(".npmrc"),
    ),
    installs="npm (ci|i|install)",
    folder=NODE_MODULES,
    makes_folder=r"npm (ci|i|install)\b",
    pin="npm install --save-exact {name}@{version}",
    conflict=re.compile(r"npm (error|ERR!) code (ERESOLVE|ETARGET|EUSAGE|EINTEGRITY|EOVERRIDE)"),
    rank=1,
)
