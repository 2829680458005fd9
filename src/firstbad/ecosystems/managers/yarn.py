import posixpath
import re
from collections.abc import Set
from typing import NamedTuple
from urllib.parse import unquote

from firstbad.ecosystems.interface import DependencyFile, PackageManager
from firstbad.ecosystems.managers.npm import NODE_MODULES, declared, package_of
from firstbad.ecosystems.moving_back.graph import EntryId, LockEntry, LockPair, Requirement
from firstbad.ecosystems.moving_back.interface import ChangedFile, Mover, Texts
from firstbad.ecosystems.parsing import loose_json, matches, table

_lock = matches(r'^"?(@?[^@\s"]++)@.*:[ \t]*+\n++[ \t]++version:? "?([^\s"]++)')

_ENTRY = re.compile(r"(?m)^(?!__metadata)([^\s#].*):[ \t]*+\n((?>(?:[ \t].*\n)+))")
_LINE = re.compile(r'    "?([^\s":]++)"?:? "?([^"\n]*+)')


class _YarnEntry(NamedTuple):
    descriptors: list[str]  # The requirements that it serves, as `name@range`.
    body: str


def _name(descriptor: str) -> str:
    return descriptor[0] + descriptor[1:].partition("@")[0]


def _field(body: str, name: str) -> str:
    found = re.search(rf'(?m)^  {name}:? "?([^"\n]*+)', body)
    return found[1] if found else ""


def _block(body: str, name: str) -> str:
    found = re.search(rf"(?m)^  {name}:\n(?>(?:    .*\n)*)", body)
    return found[0] if found else ""


def _entries(text: str) -> dict[str, _YarnEntry]:
    entries: dict[str, _YarnEntry] = {}
    for heading, body in _ENTRY.findall(f"{text}\n"):
        descriptors = [it.strip('" ') for it in heading.split(",") if it.strip('" ')]
        key = _field(body, "resolution") or " ".join((_name(descriptors[0]), _field(body, "version")))
        entries.setdefault(key, _YarnEntry([], body)).descriptors.extend(descriptors)
    return entries


def _graph(entries: dict[str, _YarnEntry], manifests: Texts) -> dict[str, LockEntry]:
    """Yarn 1 leaves the project out of the lock, so there `manifests` stand for it."""
    served = {descriptor: key for key, entry in entries.items() for descriptor in entry.descriptors}
    ranges = {
        key: dict(_LINE.findall(_block(body, "dependencies") + _block(body, "optionalDependencies")))
        for key, (_, body) in entries.items()
    }
    for path, text in manifests.items():
        forced = table(manifest := loose_json(text), "resolutions").items()
        ranges[path] = declared(manifest) | {f"{package_of(it)} {it[0]}": str(it[1]) for it in forced}

    def exact(alias: str, wanted: str) -> str | None:
        name = alias.partition(" ")[0]
        return next((it for it in (f"{name}@{wanted}", f"{name}@npm:{wanted}") if it in served), None)

    # What no range asks for comes from `resolutions`, or is one of the patches that Yarn itself applies.
    unasked: dict[str, list[str]] = {}
    for descriptor in sorted(
        served.keys() - {exact(*it) for listed in ranges.values() for it in listed.items()}
    ):
        unasked.setdefault(_name(descriptor), []).append(descriptor)

    def requires(listed: dict[str, str]) -> dict[str, Requirement]:
        found = {}
        for alias, wanted in listed.items():
            others = unasked.get(alias, [])
            own = exact(alias, wanted) or next((it for it in others if "builtin<" not in it), None)
            if own:
                found[alias] = Requirement(served[own], wanted, own)
                sources = {f"{alias}@patch:{it}" for it in (own, f"{alias}@{wanted}")}
                if patch := next((it for it in others if unquote(it.partition("#")[0]) in sources), None):
                    found[f"{alias} patch"] = Requirement(served[patch], wanted, patch)
        return found

    graph = {path: LockEntry(path, "", requires(ranges[path]), is_local=True) for path in manifests}
    for key, (descriptors, body) in entries.items():
        name, variant = _name(descriptors[0]), "patch" if "@patch:" in key else ""
        graph[key] = LockEntry(
            name, _field(body, "version"), requires(ranges[key]), "@workspace:" in key, variant
        )
    # `packageExtensions` adds requirements that no entry shows. They count as the project's own.
    shown = {wanted.descriptor for entry in graph.values() for wanted in entry.requires.values()}
    extended = {f"{_name(it)} {it}": Requirement(served[it], "", it) for it in sorted(served.keys() - shown)}
    unlisted = {alias: it for alias, it in extended.items() if not graph[it.target].is_local}
    return graph | {"": LockEntry("", "", unlisted, is_local=True)}


def _workspace_body(old: str, new: str, back: Set[str]) -> str:
    def name(line: str) -> str:
        return line.split()[0].strip('":')

    for group, later in (
        ("dependencies", r"peerDep|dependenciesMeta"),
        ("peerDependencies", "dependenciesMeta"),
    ):
        lines = [line for line in _block(old, group).splitlines(True)[1:] if name(line) in back]
        lines += [line for line in _block(new, group).splitlines(True)[1:] if name(line) not in back]
        new = new.replace(_block(new, group), "")
        end = re.search(rf"(?m)^  (?:{later}|peerDependenciesMeta|bin|languageName)", new)
        if lines and end:
            new = "".join((new[: end.start()], f"  {group}:\n", *sorted(lines, key=name), new[end.start() :]))
    return new


def _move_back(file: ChangedFile) -> Mover:
    is_berry, folder = "\n__metadata:" in f"\n{file.new}", posixpath.join(posixpath.dirname(file.path), "")

    def manifests(texts: Texts) -> Texts:
        below = (
            path for path in texts if path.startswith(folder) and posixpath.basename(path) == "package.json"
        )
        return {} if is_berry else {path: texts[path] for path in below}

    sides = {True: _entries(file.old), False: _entries(file.new)}
    pair = LockPair(
        _graph(sides[True], manifests(file.parent)), _graph(sides[False], manifests(file.culprit))
    )

    def rewrite(back: Set[str]) -> str:
        """To the byte as Yarn writes it: `--immutable` compares the text."""
        served: dict[str, EntryId] = {}
        for resolved in pair.walk(back).values():
            for target, wanted in resolved.values():
                if not pair[target].is_local:
                    served.setdefault(wanted.descriptor, target)
        entries = {
            key: entry._replace(body=_workspace_body(sides[True].get(key, entry).body, entry.body, back))
            for key, entry in sides[False].items()
            if "@workspace:" in key
        }
        for descriptor, (is_old, key) in served.items():
            entries.setdefault(key, _YarnEntry([], sides[is_old][key].body)).descriptors.append(descriptor)
        if _text(entries, is_berry) == _text(sides[True], is_berry):
            return file.old
        first = _ENTRY.search(file.new)
        return file.new[: first.start() if first else None] + _text(entries, is_berry)

    return pair.mover(rewrite)


def _text(entries: dict[str, _YarnEntry], is_berry: bool) -> str:
    joiner = ", " if is_berry else '", "'
    headed = sorted((joiner.join(sorted(descriptors)), body) for descriptors, body in entries.values())
    return "\n".join(f'"{heading}":\n{body}' for heading, body in headed)


MANAGER = PackageManager(
    files=(
        DependencyFile("yarn.lock", _lock, is_lock=True, install_line="yarn install", move_back=_move_back),
        DependencyFile(".yarnrc"),
        DependencyFile(".yarnrc.yml"),
    ),
    installs=r"yarn( install| --\S+|\s*($|[;&|]))",
    folder=NODE_MODULES,
    makes_folder=r"yarn install\b",
    pin="yarn add --exact {name}@{version}",
    conflict=re.compile(r"YN0028|error Your lockfile needs to be updated|error Couldn't find any versions"),
    rank=3,
)
