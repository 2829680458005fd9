import json
import re
from collections.abc import Set
from typing import Any

from firstbad.ecosystems.interface import DependencyFile, PackageManager
from firstbad.ecosystems.managers.npm import DEPENDENCY_GROUPS, NODE_MODULES, package_of
from firstbad.ecosystems.moving_back.documents import manifest_mover, restored
from firstbad.ecosystems.moving_back.graph import LockEntry, LockPair, Requirement
from firstbad.ecosystems.moving_back.interface import ChangedFile, Mover
from firstbad.ecosystems.parsing import matches, table

_lock = matches(r"^  '?/?((?:@[\w.-]++/)?[\w.-]++)[@/](\d[\w.+-]*?)(?:[(_].*)?'?:(?: \{\})?[ \t]*+$")

_SETTINGS = "catalog catalogs.* overrides patchedDependencies"
_KEY = re.compile(r"/?((?:@[^/@]+/)?[^/@]+)[@/]([^(_]+)")


def _load(text: str) -> Any:
    import yaml

    try:
        # Newer locks begin with a document for pnpm's own version.
        return yaml.load(_documents(text)[1], getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except yaml.YAMLError as error:
        raise ValueError from error


def _documents(text: str) -> tuple[str, str]:
    before, line, last = text.rpartition("\n---\n")
    return before + line, last


def _dump(data: Any) -> str:
    import yaml

    unshared = json.loads(json.dumps(data, default=str))  # Or shared parts would become anchors.
    return str(
        yaml.dump(
            unshared, Dumper=getattr(yaml, "CSafeDumper", yaml.SafeDumper), sort_keys=False, width=10**6
        )
    )


def _importers(data: Any) -> dict[str, Any]:
    """Before version 9, a lone project's dependencies are at the top."""
    return table(data, "importers") or {".": data}


def _instances(data: Any) -> dict[str, Any]:
    return table(data, "snapshots") or table(data, "packages")


def _graph(data: Any) -> dict[str, LockEntry]:
    instances = _instances(data)

    def requires(entry: Any) -> dict[str, Requirement]:
        found = {}
        for name, wanted in (
            it for group in DEPENDENCY_GROUPS.split()[:3] for it in table(entry, group).items()
        ):
            version = str(table(wanted).get("version", wanted))
            keys = (f"{name}@{version}", f"/{name}@{version}", f"/{name}/{version}", version)
            if key := next((key for key in keys if key in instances), None):
                found[name] = Requirement(key)
        return found

    graph = {
        f"./{path}": LockEntry(f"./{path}", "", requires(it), True) for path, it in _importers(data).items()
    }
    for key, entry in instances.items():
        name, version = found.groups() if (found := _KEY.match(key)) else (key, "")
        graph[key] = LockEntry(name, version, requires(entry))
    return graph


def _reference(name: str, key: str) -> str:
    """How a dependency of this name points at an entry: by what follows the name, unless it is an alias."""
    return re.sub(rf"^/?{re.escape(name)}[@/]", "", key)


def _move_back_in_lock(file: ChangedFile) -> Mover:
    sides = {True: _load(file.old), False: _load(file.new)}
    pair = LockPair(_graph(sides[True]), _graph(sides[False]))
    own = [
        f"{at}{group}" for at in ("", "importers.*.") for group in (*DEPENDENCY_GROUPS.split(), "specifiers")
    ]

    def rewrite(back: Set[str]) -> str:
        data = restored(sides[True], sides[False], " ".join((*own, _SETTINGS)), back, package_of)
        instances: dict[str, Any] = {}
        packages = {}
        for at, resolved in pair.walk(back).items():
            if pair[at].is_local or at.key in instances:
                continue
            entry = instances[at.key] = dict(_instances(sides[at.is_old])[at.key])
            for group in {"dependencies", "optionalDependencies"} & entry.keys():
                moved = (name for name in entry[group] if name in resolved)
                entry[group] = entry[group] | {
                    name: _reference(name, resolved[name][0].key) for name in moved
                }
            key = at.key.partition("(")[0]
            packages[key] = table(sides[at.is_old], "packages").get(key)
        if "snapshots" in data:
            data |= {"packages": packages, "snapshots": instances}
        else:
            data["packages"] = instances
        return file.old if data == sides[True] else _documents(file.new)[0] + _dump(data)

    return pair.mover(rewrite)


def _move_back_in_workspace(file: ChangedFile) -> Mover:
    return manifest_mover(file, _load, _dump, _SETTINGS, package_of)


MANAGER = PackageManager(
    files=(
        DependencyFile(
            "pnpm-lock.yaml",
            _lock,
            is_lock=True,
            install_line="pnpm install --frozen-lockfile",
            move_back=_move_back_in_lock,
        ),
        DependencyFile("pnpm-workspace.yaml", move_back=_move_back_in_workspace),
    ),
    installs="pnpm (i|install)",
    folder=NODE_MODULES,
    makes_folder=r"pnpm (i|install)\b",
    pin="pnpm add --save-exact {name}@{version}",
    conflict=re.compile(
        r"ERR_PNPM_(OUTDATED_LOCKFILE|LOCKFILE_\w+|BROKEN_LOCKFILE|NO_MATCHING_VERSION|PEER_DEP_ISSUES)"
    ),
    rank=2,
)
