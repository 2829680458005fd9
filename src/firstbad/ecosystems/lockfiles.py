"""Package versions from lock files and manifests. A file that does not parse has none."""

import posixpath
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from firstbad.ecosystems.dependency_files import is_requirements_file
from firstbad.explain.files import decode, loose_json, table

Pins = Iterable[tuple[Any, Any]]
_REQUIREMENT = re.compile(
    r"\s*+([A-Za-z0-9][\w.-]*+)\s*+(?:\[[^\]]*+\])?\s*+((?:[=<>!~@(][^;#\\]*+)?)(?:[;#\\]|$)"
)
_NODE_GROUPS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")


def versions(path: str, content: bytes) -> dict[str, set[str]] | None:
    """Each package's versions, or its constraints in a manifest. None when we cannot read this file."""
    name = posixpath.basename(path).lower()
    read = _requirements if is_requirements_file(path) else _LOCKS.get(name) or _MANIFESTS.get(name)
    found: dict[str, set[str]] = {}
    try:
        for package, version in read(decode(content)) if read else ():
            if isinstance(package, str) and isinstance(version, str):
                found.setdefault(package, set()).add(version)
    except (ValueError, RecursionError):
        return None
    return found if read else None


def is_lock_file(path: str) -> bool:
    return posixpath.basename(path).lower() in (*_LOCKS, "go.sum", "bun.lockb")


def _python_name(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _requirements(text: str) -> Pins:
    return _requirement_list(line.partition(" --")[0] for line in text.split("\n"))


def _requirement_list(lines: Iterable[Any]) -> Pins:
    for line in lines:
        if isinstance(line, str) and (found := _REQUIREMENT.match(line)):
            yield _python_name(found[1]), "".join(found[2].split()).strip("()").removeprefix("==")


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _constraints(listed: dict[str, Any]) -> Pins:
    for name, wanted in listed.items():
        yield (
            name,
            wanted if isinstance(wanted, str) else table(wanted).get("version", table(wanted).get("rev")),
        )


def _pyproject(text: str) -> Pins:
    data = tomllib.loads(text)
    for listed in (
        table(data, "project").get("dependencies"),
        table(data, "build-system").get("requires"),
        *table(data, "project", "optional-dependencies").values(),
        *table(data, "dependency-groups").values(),
    ):
        yield from _requirement_list(_items(listed))
    poetry = table(data, "tool", "poetry")
    for group in (poetry, *table(poetry, "group").values()):
        yield from ((_python_name(name), pin) for name, pin in _constraints(table(group, "dependencies")))


def _cargo_manifest(text: str) -> Pins:
    data = tomllib.loads(text)
    for scope in (data, table(data, "workspace"), *table(data, "target").values()):
        for group in ("dependencies", "dev-dependencies", "build-dependencies"):
            yield from _constraints(table(scope, group))


def _toml_lock(text: str) -> Pins:
    # These files run to megabytes, and a generator wrote them: no need for a slow, full parse.
    for entry in re.split(r"(?m)^\[\[packages?\]\]", text)[1:]:
        name, version = (re.search(rf'(?m)^{key}\s*=\s*"([^"\n]*)"', entry) for key in ("name", "version"))
        if name and version:
            yield name[1], version[1]


def _json(text: str) -> dict[str, Any]:
    data = loose_json(text)
    if not isinstance(data, dict):
        raise ValueError("not a JSON object")
    return data


def _pipfile_lock(text: str) -> Pins:
    groups = (group for name, group in _json(text).items() if name != "_meta")
    return (
        (name, str(pin).removeprefix("=="))
        for group in groups
        for name, pin in _constraints(table(group))
        if pin
    )


def _package_json(text: str) -> Pins:
    data = _json(text)
    return (pin for group in _NODE_GROUPS for pin in table(data, group).items())


def _package_lock(text: str) -> Pins:
    def nested(scope: Any) -> Iterator[tuple[str, Any]]:
        for name, entry in table(scope, "dependencies").items():
            yield name, table(entry).get("version")
            yield from nested(entry)

    data = _json(text)
    installed = (item for item in table(data, "packages").items() if "node_modules/" in item[0])
    flat = [(place.rpartition("node_modules/")[2], table(entry).get("version")) for place, entry in installed]
    return flat or nested(data)


def _bun_lock(text: str) -> Pins:
    entries = (str(entry[0]) for entry in table(_json(text), "packages").values() if _items(entry))
    return (entry.rpartition("@")[::2] for entry in entries)


def _composer_lock(text: str) -> Pins:
    data = _json(text)
    entries = map(table, _items(data.get("packages")) + _items(data.get("packages-dev")))
    return ((entry.get("name"), entry.get("version")) for entry in entries)


def _go_mod(text: str) -> Pins:
    text = re.sub(r"(?m)^(?:exclude|retract)[ \t]*+(?:\([^()]*+\)|.*)", "", text)
    pins = dict(re.findall(r"(?m)^(?:require)?[ \t]*+([\w.~/-]++)[ \t]++(v\d\S*+)[ \t]*+(?://.*)?$", text))
    replaced = re.findall(r"(?m)^(?:replace)?[ \t]*+([\w.~/-]++)[^=\n]*+=>[ \t]*+(\S.*)", text)
    return {**pins, **{name: target.partition(" //")[0].strip() for name, target in replaced}}.items()


def _pattern(pattern: str) -> Callable[[str], Pins]:
    return re.compile(pattern, re.MULTILINE).findall


_LOCKS: dict[str, Callable[[str], Pins]] = {
    **dict.fromkeys(("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml", "cargo.lock"), _toml_lock),
    **dict.fromkeys(("package-lock.json", "npm-shrinkwrap.json"), _package_lock),
    "pipfile.lock": _pipfile_lock,
    "yarn.lock": _pattern(r'^"?(@?[^@\s"]++)@.*:[ \t]*+\n++[ \t]++version:? "?([^\s"]++)'),
    "pnpm-lock.yaml": _pattern(
        r"^  '?/?((?:@[\w.-]++/)?[\w.-]++)[@/](\d[\w.+-]*?)(?:[(_].*)?'?:(?: \{\})?[ \t]*+$"
    ),
    "bun.lock": _bun_lock,
    "gemfile.lock": _pattern(r"^    ([\w.-]++) \(([^()\s]++)\)"),
    "composer.lock": _composer_lock,
    "gradle.lockfile": _pattern(r"^([\w.-]++:[\w.-]++):([^=\s]++)="),
}
_MANIFESTS: dict[str, Callable[[str], Pins]] = {
    "pyproject.toml": _pyproject,
    "package.json": _package_json,
    "cargo.toml": _cargo_manifest,
    "go.mod": _go_mod,
    "pom.xml": _pattern(r"<artifactId>([^<>]++)</artifactId>\s*+<version>([^<>]++)</version>"),
}
