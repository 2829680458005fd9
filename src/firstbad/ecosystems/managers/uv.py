import re
import tomllib
from collections.abc import Iterator, Set
from copy import deepcopy
from typing import Any

from firstbad.ecosystems.interface import DependencyFile, PackageManager
from firstbad.ecosystems.managers.pip import VIRTUAL_ENVIRONMENT
from firstbad.ecosystems.moving_back.documents import restored, toml_text
from firstbad.ecosystems.moving_back.flat import FlatLock, FlatPair
from firstbad.ecosystems.moving_back.interface import ChangedFile, Mover, Texts
from firstbad.ecosystems.parsing import array, table, toml_lock

_OWN_LISTS = (
    "dependencies optional-dependencies.* dev-dependencies.* metadata.requires-dist metadata.requires-dev.*"
)
_MANIFEST_LISTS = "manifest.constraints manifest.overrides manifest.requirements manifest.dependency-groups.*"

Entry = dict[str, Any]


def _by_name(lock: dict[str, Any]) -> dict[str, list[Entry]]:
    """A package has several entries where its version depends on the platform or the Python."""
    found: dict[str, list[Entry]] = {}
    for entry in lock["package"]:
        found.setdefault(entry["name"], []).append(entry)
    return found


def _name(item: Entry) -> str:
    return str(item["name"])


def _lists(entry: Entry) -> dict[tuple[str, str], list[Entry]]:
    groups = ("optional-dependencies", "dev-dependencies")
    grouped = {(kind, group): listed for kind in groups for group, listed in table(entry, kind).items()}
    return {("", ""): array(entry.get("dependencies")), **grouped}


def _flat(lock: dict[str, list[Entry]]) -> FlatLock:
    return FlatLock(
        {name: [entry.get("version") for entry in entries] for name, entries in lock.items()},
        {
            name: {_name(it) for entry in entries for listed in _lists(entry).values() for it in listed}
            for name, entries in lock.items()
        },
    )


def _point_at(entry: Entry, twin: Entry, mixed: dict[str, list[Entry]]) -> None:
    """A dependency gives a version exactly when the lock has several, and the lock must have that one."""

    def fitting(wanted: Entry, others: list[Entry]) -> Iterator[Entry]:
        targets = mixed.get(_name(wanted), [])
        known = [target.get("version") for target in targets]
        if len(targets) == 1:
            yield {key: value for key, value in wanted.items() if key not in ("version", "source")}
        elif wanted.get("version") in known:
            yield wanted
        else:
            forks = [it for it in others if _name(it) == _name(wanted) and it.get("version") in known]
            yield from forks or (
                {**wanted, "version": it["version"], "source": it["source"], "marker": _marker(it, wanted)}
                for it in targets
            )

    for place, listed in _lists(entry).items():
        others = _lists(twin).get(place, [])
        listed[:] = {repr(it): it for wanted in listed for it in fitting(wanted, others)}.values()


def _marker(fork: Entry, wanted: Entry) -> str:
    marker = " or ".join(f"({each})" for each in fork.get("resolution-markers", ()))
    return f"({marker}) and ({wanted['marker']})" if "marker" in wanted else marker


def _move_back(file: ChangedFile) -> Mover:
    old_data, new_data = tomllib.loads(file.old), tomllib.loads(file.new)
    old, new = _by_name(old_data), _by_name(new_data)
    own = {name for name, entries in (old | new).items() if {"editable", "virtual"} & {*entries[0]["source"]}}
    old_flat, new_flat = _flat(old), _flat(new)
    direct = {name for lock in (old_flat, new_flat) for member in own for name in lock.needs.get(member, ())}

    def rewrite(back: Set[str], _: Texts) -> str:
        members = {
            name: [restored(old[name][0], new[name][0], _OWN_LISTS, back, _name)]
            for name in own & {*old} & {*new}
        }
        from_old = FlatPair(old_flat, _flat(new | members), direct | own).taken_from_old(back)
        mixed = deepcopy(
            {name: (old if is_old else new | members)[name] for name, is_old in from_old.items()}
        )
        for name, entries in mixed.items():
            twins = (
                old.get(name, entries) if name in members or not from_old[name] else new.get(name, entries)
            )
            for entry in entries:
                twin = next((it for it in twins if it.get("version") == entry.get("version")), twins[0])
                _point_at(entry, twin, mixed)
        data = restored(old_data, new_data, _MANIFEST_LISTS, back, _name)
        data = {**data, "package": [entry for entries in mixed.values() for entry in entries]}
        return file.old if data == old_data else toml_text(data)

    pair = FlatPair(old_flat, new_flat, direct | own)
    return Mover(rewrite, pair.followers | own, needs={it: pair.needs[it] for it in pair.needs.keys() - own})


MANAGER = PackageManager(
    files=(DependencyFile("uv.lock", toml_lock, is_lock=True, install_line="uv sync", move_back=_move_back),),
    installs="uv (sync|run)",
    folder=VIRTUAL_ENVIRONMENT,
    makes_folder=r"uv sync\b",
    pin="uv lock --upgrade-package {name}=={version}",
    conflict=re.compile(
        r"No solution found when resolving|`uv\.lock` needs to be updated|Failed to parse `uv\.lock`"
    ),
    rank=1,
)
