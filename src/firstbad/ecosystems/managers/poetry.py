import hashlib
import json
import posixpath
import re
import tomllib
from collections.abc import Iterator, Set
from typing import Any

from firstbad.ecosystems.interface import DependencyFile, PackageManager, Versions
from firstbad.ecosystems.managers.pip import VIRTUAL_ENVIRONMENT, package_of, pyproject
from firstbad.ecosystems.moving_back.documents import restored, toml_text
from firstbad.ecosystems.moving_back.flat import FlatLock, FlatPair
from firstbad.ecosystems.moving_back.interface import ChangedFile, Mover, Texts
from firstbad.ecosystems.parsing import array, table, toml_lock

Entry = dict[str, Any]


def _lock(text: str) -> Versions:
    return ((package_of(name), version) for name, version in toml_lock(text))


def _by_name(lock: dict[str, Any]) -> dict[str, list[Entry]]:
    found: dict[str, list[Entry]] = {}
    for entry in array(lock.get("package")):
        found.setdefault(package_of(entry["name"]), []).append(entry)
    return found


def _flat(lock: dict[str, list[Entry]]) -> FlatLock:
    return FlatLock(
        {name: [entry["version"] for entry in entries] for name, entries in lock.items()},
        {
            name: {package_of(it) for entry in entries for it in table(entry, "dependencies")}
            for name, entries in lock.items()
        },
    )


def _refuses(constraint: Any, version: str) -> bool:
    """Only when that is sure. Poetry itself refuses the rest."""
    from packaging.specifiers import SpecifierSet

    choices = (table(each).get("version", each) for each in array(constraint) or [constraint])
    ranges = (it.strip() for choice in choices for it in str(choice).split("||"))
    try:
        return not any(SpecifierSet(re.sub(r"^(?=\d)", "==", it)).contains(version, True) for it in ranges)
    except ValueError:
        return False


def _unmet(lock: dict[str, list[Entry]], other: dict[str, list[Entry]]) -> Iterator[tuple[str, str]]:
    """Packages of one lock, each with a dependency that the other lock has at no version that it accepts."""
    for name, entries in lock.items():
        for needed, constraint in (it for entry in entries for it in table(entry, "dependencies").items()):
            offered = other.get(package_of(needed), [])
            if offered and all(_refuses(constraint, entry["version"]) for entry in offered):
                yield name, package_of(needed)


def _content_hashes(pyproject: str) -> list[str]:
    """The manifest's hash, as Poetry 2, 1.2 and earlier releases compute it."""
    data = tomllib.loads(pyproject)
    project, poetry = table(data, "project"), table(data, "tool", "poetry")
    first = {key: poetry.get(key) for key in ("dependencies", "dev-dependencies", "source", "extras")}
    grouped = first | ({"group": poetry["group"]} if "group" in poetry else {})
    keys = ("requires-python", "dependencies", "optional-dependencies")
    standard = {"project": {key: project[key] for key in keys if key in project}}
    tool = {"tool": {"poetry": {key: value for key, value in grouped.items() if value is not None}}}
    with_groups = {**standard, "dependency-groups": data.get("dependency-groups")}
    contents = ({key: it for key, it in with_groups.items() if it} | tool, standard | tool, grouped, first)
    return [
        hashlib.sha256(json.dumps(it, sort_keys=True, default=str).encode()).hexdigest() for it in contents
    ]


def _move_back(file: ChangedFile) -> Mover:
    old_data, new_data = tomllib.loads(file.old), tomllib.loads(file.new)
    old, new = _by_name(old_data), _by_name(new_data)
    manifest = posixpath.join(posixpath.dirname(file.path), "pyproject.toml")
    direct = {name for side in (file.parent, file.culprit) for name, _ in pyproject(side.get(manifest, ""))}
    pair = FlatPair(_flat(old), _flat(new), direct)
    ties: dict[str, set[str]] = {}
    for first, second in (*_unmet(old, new), *((needed, name) for name, needed in _unmet(new, old))):
        ties.setdefault(first, set()).add(second)
    for follower in pair.followers:  # Its demands are those of the release that brings it.
        for user in (name for name, needed in pair.needs.items() if follower in needed):
            first, second = (user, follower) if follower in old else (follower, user)
            ties.setdefault(first, set()).add(second)

    def rewrite(back: Set[str], texts: Texts) -> str:
        from_old = pair.taken_from_old(back)
        moved = {name for name in {*old, *new} if from_old.get(name, True)}
        # Before Poetry 1.3 the files' hashes are in a table of their own.
        data = restored(old_data, new_data, "metadata.files extras.*", moved, package_of)
        data["package"] = [it for name, is_old in from_old.items() for it in (old if is_old else new)[name]]
        then, now = (_content_hashes(side.get(manifest, "")) for side in (file.culprit, texts))
        written = data["metadata"].get("content-hash")
        data["metadata"] = {
            **data["metadata"],
            "content-hash": dict(zip(then, now, strict=True)).get(written, written),
        }
        return file.old if data == old_data else toml_text(data)

    return Mover(rewrite, pair.followers, ties, pair.needs)


MANAGER = PackageManager(
    files=(DependencyFile("poetry.lock", _lock, is_lock=True, move_back=_move_back),),
    installs="poetry install",
    folder=VIRTUAL_ENVIRONMENT,
    pin="poetry add {name}=={version}",
    conflict=re.compile(
        r"Because .* depends on (?s:.{0,2000}?)version solving failed|pyproject\.toml changed significantly"
    ),
    rank=2,
)
