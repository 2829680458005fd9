import re
import tomllib
from collections import Counter
from collections.abc import Set
from typing import Any

from firstbad.ecosystems.interface import DependencyFile, PackageManager, Versions
from firstbad.ecosystems.moving_back.documents import manifest_mover, toml_text
from firstbad.ecosystems.moving_back.graph import LockEntry, LockPair, Requirement
from firstbad.ecosystems.moving_back.interface import ChangedFile, Mover
from firstbad.ecosystems.parsing import constraints, table, toml_lock


def _manifest(text: str) -> Versions:
    data = tomllib.loads(text)
    for scope in (data, table(data, "workspace"), *table(data, "target").values()):
        for group in ("dependencies", "dev-dependencies", "build-dependencies"):
            yield from constraints(table(scope, group))


def _move_back_in_manifest(file: ChangedFile) -> Mover:
    groups = ("dependencies", "dev-dependencies", "build-dependencies")
    places = " ".join(f"{scope}{group}" for scope in ("", "workspace.", "target.*.") for group in groups)
    return manifest_mover(
        file, tomllib.loads, toml_text, places, lambda it: table(it[1]).get("package", it[0])
    )


def _by_key(data: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """By the longest form in which a dependency names them. The project's own go by their names."""
    return {
        f"{it['name']} {it['version']} ({it['source']})" if "source" in it else it["name"]: it
        for it in data["package"]
    }


def _graph(entries: dict[str, dict[str, Any]]) -> dict[str, LockEntry]:
    keys = {
        form: key
        for key, it in entries.items()
        for form in (it["name"], f"{it['name']} {it['version']}", key)
    }
    graph = {}
    for key, entry in entries.items():
        requires: dict[str, Requirement] = {}
        for form in entry.get("dependencies", ()):
            name = form.partition(" ")[0]
            requires[form if name in requires else name] = Requirement(keys[form])
        graph[key] = LockEntry(entry["name"], entry["version"], requires, is_local="source" not in entry)
    return graph


def _move_back_in_lock(file: ChangedFile) -> Mover:
    old_data, new_data = tomllib.loads(file.old), tomllib.loads(file.new)
    sides = {True: _by_key(old_data), False: _by_key(new_data)}
    pair = LockPair(_graph(sides[True]), _graph(sides[False]))

    def rewrite(back: Set[str]) -> str:
        walked = {at.key: (at, resolved) for at, resolved in reversed(pair.walk(back).items())}
        entries = {key: dict(sides[at.is_old][key]) for key, (at, _) in sorted(walked.items())}
        forms = {key: (it["name"], f"{it['name']} {it['version']}", key) for key, it in entries.items()}
        counts = Counter(form for each in forms.values() for form in set(each))
        shortest = {key: next((it for it in each if counts[it] == 1), key) for key, each in forms.items()}
        for key, entry in entries.items():
            entry.pop("dependencies", None)
            if listed := sorted({shortest[target.key] for target, _ in walked[key][1].values()}):
                entry["dependencies"] = listed
        return file.old if entries == sides[True] else toml_text({**new_data, "package": [*entries.values()]})

    return pair.mover(rewrite)


MANAGER = PackageManager(
    files=(
        DependencyFile("Cargo.toml", _manifest, move_back=_move_back_in_manifest),
        DependencyFile("Cargo.lock", toml_lock, is_lock=True, move_back=_move_back_in_lock),
    ),
    conflict=re.compile(
        r"error: (failed to select a version|failed to parse lock file|.*lock file .*--(locked|frozen))"
    ),
    pin="cargo update {name} --precise {version}",
)
