"""Imports of JavaScript and TypeScript: relative, by workspace package, and by tsconfig's paths."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from firstbad.ecosystems.parsing import loose_json, table, text_of
from firstbad.explain.files import folders, is_vendored, join
from firstbad.git.inspection import Tree

_IMPORT = re.compile(r"""(?:from|import|require|mock|Actual)\s*+\(?\s*+(["'`])([^"'`\n]{1,300})\1""")
_COMMENTS = re.compile(r"(?m)^[ \t]*+(?://.*|/\*(?s:.*?)(?:\*/|\Z))")
_SETTINGS = re.compile(r"(^|/)(package|[jt]sconfig[^/]*)\.json$")
_BUILT = re.compile(r"^(\./)?(dist|build|lib|out)/")
_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".d.ts", ".json", ".vue", ".svelte")


class JavaScript:
    suffixes = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte", ".astro")

    def __init__(self, tree: Tree) -> None:
        self.files = tree.files
        wanted = (path for path in self.files if _SETTINGS.search(path) and not is_vendored(path))
        self.settings = {path: table(loose_json(text_of(content))) for path, content in tree.read(wanted)}
        self.packages = {
            str(data["name"]): posixpath.dirname(path)
            for path, data in self.settings.items()
            if path.endswith("package.json") and "name" in data
        }
        self.known: dict[tuple[str, str], str | None] = {}

    def imports(self, path: str, text: str) -> Iterator[str | None]:
        folder = posixpath.dirname(path)
        for _, name in _IMPORT.findall(_COMMENTS.sub("", text)):
            if (folder, name) not in self.known:
                found = (self._file(place) or self._entry(place) for place in self._places(path, name))
                self.known[folder, name] = next(filter(None, found), None)
            yield self.known[folder, name]

    def _places(self, path: str, name: str) -> Iterator[str]:
        name = name.partition("?")[0]
        if name.startswith("."):
            yield join(posixpath.dirname(path), name)
            return
        for folder in folders(path):
            for config in ("tsconfig.json", "jsconfig.json"):
                yield from self._aliased(join(folder, config), name)
        parts = name.split("/")
        length = 2 if name.startswith("@") else 1
        home = self.packages.get("/".join(parts[:length]))
        if home is not None:
            inner = "/".join(parts[length:])
            exported = table(self.settings.get(join(home, "package.json")), "exports").get(f"./{inner}")
            yield from (join(home, place) for place in (*_sources(exported), inner, f"src/{inner}"))

    def _aliased(self, config: str, name: str) -> Iterator[str]:
        for _ in range(5):  # `extends` may go round in a circle.
            if config not in self.settings:
                return
            folder, options = posixpath.dirname(config), table(self.settings[config], "compilerOptions")
            base = join(folder, str(options.get("baseUrl", ".")))
            for pattern, targets in table(options, "paths").items():
                head, star, tail = pattern.partition("*")
                if name == pattern or (star and name.startswith(head) and name.endswith(tail)):
                    middle = name[len(head) : len(name) - len(tail)]
                    yield from (join(base, target.replace("*", middle)) for target in _strings(targets))
            if "baseUrl" in options:
                yield join(base, name)
            extended = next(_strings(self.settings[config].get("extends")), "")
            config = join(folder, f"{extended.removesuffix('.json')}.json")

    def _file(self, place: str) -> str | None:
        compiled = re.sub(r"\.[cm]?jsx?$", "", place)  # TypeScript imports `a.ts` as `a.js`.
        spellings = (place, *(base + ending for base in (place, compiled) for ending in _ENDINGS))
        return next((path for path in spellings if path in self.files), None)

    def _entry(self, folder: str) -> str | None:
        package = self.settings.get(join(folder, "package.json"), {})
        exports = table(package, "exports").get(".", package.get("exports"))
        named = _sources([package.get("source"), exports, package.get("module"), package.get("main")])
        places = (*named, "index", "src/index") if package else ("index",)
        return next(filter(None, (self._file(join(folder, place)) for place in places)), None)


def _sources(targets: Any) -> Iterator[str]:
    """Each target, then the source that it is usually built from."""
    for target in sorted(_strings(targets), key=lambda target: ".d." in target):  # Types come last.
        yield target
        yield _BUILT.sub("src/", target)


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
