"""Rust's `mod` and `use` items and qualified paths, within a crate and across a workspace."""

import posixpath
import re
from collections.abc import Iterator

from firstbad.ecosystems.parsing import text_of
from firstbad.explain.files import folders, join
from firstbad.git.inspection import Tree

_MOD = re.compile(r'(?:#\[path\s*+=\s*+"([^"\n]++)"\]\s*+(?:pub(?:\([^()]*+\))?\s++)?|\b)mod\s++(\w++)\s*+;')
_USE = re.compile(r"\b(?:use|extern crate)\s++([\w\s:{},*]{1,5000});")
_QUALIFIED = re.compile(r"(?<![\w:])[a-z_]\w*+(?>(?:::\w++)+)")
_NAME = re.compile(r"""(?m)^\[(?:package|lib)\][^\[]*?^\s*+name\s*+=\s*+["']([\w-]+)""")
_INLINE_TESTS = "#[cfg(test)]"
_ROOT_FOLDERS = ("tests", "examples", "benches", "bin")


class Rust:
    suffixes = (".rs",)

    def __init__(self, tree: Tree) -> None:
        self.files = tree.files
        self.crates = {
            name.replace("-", "_"): join(posixpath.dirname(path), "src")
            for path, content in tree.read(p for p in self.files if posixpath.basename(p) == "Cargo.toml")
            for name in _NAME.findall(text_of(content))
        }

    def imports(self, path: str, text: str) -> Iterator[str | None]:
        text = re.sub(r"//.*", "", text)
        if "#[test]" in text or "::test]" in text:
            yield path  # Its own tests cover it.
        home = self._home(path)
        for place, name in _MOD.findall(text):
            yield join(posixpath.dirname(path), place) if place else self._module(join(home, name))
        # In a file's own test module, `super` is that file.
        code, _, tests = text.partition(_INLINE_TESTS)
        text = code + re.sub(r"(?<![\w:])super::", "self::", tests)
        used = {name for listed in _USE.findall(text) for name in _expanded(listed)}
        for name in used | set(_QUALIFIED.findall(_USE.sub("", text))):
            yield self._resolve(path, home, name.split("::"))

    def _home(self, path: str) -> str:
        """The folder that holds this file's submodules."""
        folder, name = posixpath.split(path)
        is_root = name in ("lib.rs", "main.rs", "mod.rs") or posixpath.basename(folder) in _ROOT_FOLDERS
        return folder if is_root else path.removesuffix(".rs")

    def _module(self, home: str) -> str | None:
        spellings = (f"{home}.rs", *(join(home, name) for name in ("mod.rs", "lib.rs", "main.rs")))
        return next((path for path in spellings if path in self.files), None)

    def _resolve(self, path: str, home: str, names: list[str]) -> str | None:
        if names[0] == "crate":
            roots = (
                at for at in folders(path) if {join(at, "lib.rs"), join(at, "main.rs")} & self.files.keys()
            )
            home, names = next(roots, home), names[1:]
        elif names[0] not in ("self", "super") and not self._module(join(home, names[0])):
            if names[0] not in self.crates:
                return None
            home, names = self.crates[names[0]], names[1:]
        for name in names:
            inner = {"self": home, "super": posixpath.dirname(home)}.get(name, join(home, name))
            if not self._module(inner):
                break
            home = inner
        found = self._module(home)
        return None if found == path else found


def _expanded(listed: str) -> Iterator[str]:
    """`a::{b, c::d}` as `a::b` and `a::c::d`."""
    prefixes, name = [""], ""
    for token in re.findall(r"[{},]|\bas\s++\w++|[\w:*]++", f"{listed},"):
        if token == "{":
            prefixes.append(prefixes[-1] + name)
            name = ""
        elif token in "},":
            if name:
                yield (prefixes[-1] + name).removeprefix("::")
            name = ""
            if token == "}" and len(prefixes) > 1:
                prefixes.pop()
        elif len(token.split()) == 1:
            name += token
