"""Go's imports. A file imports a whole package, and a test is part of the package beside it."""

import posixpath
import re
from collections.abc import Iterator

from firstbad.ecosystems.parsing import text_of
from firstbad.explain.files import join
from firstbad.git.inspection import Tree

_IMPORT = re.compile(r"(?m)^import[ \t]*+(\([^()]*+\)|.*)")
_MODULE = re.compile(r'(?m)^[ \t]*+module[ \t]++"?([^\s"]+)')


class Go:
    suffixes = (".go",)

    def __init__(self, tree: Tree) -> None:
        self.packages: dict[str, list[str]] = {}
        for path in tree.files:
            if path.endswith(".go") and not path.endswith("_test.go"):
                self.packages.setdefault(posixpath.dirname(path), []).append(path)
        manifests = tree.read(path for path in tree.files if posixpath.basename(path) == "go.mod")
        named = ((_MODULE.search(text_of(content)), path) for path, content in manifests)
        self.modules = {module[1]: posixpath.dirname(path) for module, path in named if module}

    def imports(self, path: str, text: str) -> Iterator[str | None]:
        if path.endswith("_test.go"):
            yield from self.packages.get(posixpath.dirname(path), ())
        for listed in _IMPORT.findall(re.sub(r"//.*", "", text)):
            for name in re.findall(r'["`]([^"`\n]++)["`]', listed):
                module = max(
                    (m for m in self.modules if f"{name}/".startswith(f"{m}/")), key=len, default=None
                )
                if module is not None:
                    yield from self.packages.get(join(self.modules[module], name[len(module) + 1 :]), ())
