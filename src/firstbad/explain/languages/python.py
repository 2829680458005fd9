"""Python's imports, in flat, `src/` and many-project layouts, with or without `__init__.py`."""

import re
import sys
from collections.abc import Container, Iterator

from firstbad.explain.files import folders, join
from firstbad.git.inspection import Tree

_STRINGS_AND_COMMENTS = re.compile(
    r'''"""(?s:.*?)(?:"""|\Z)|\'\'\'(?s:.*?)(?:\'\'\'|\Z)|#.*|"(?>(?:[^"\\\n]++|\\.)*)"?|'(?>(?:[^'\\\n]++|\\.)*)'?'''
)
_IMPORT = re.compile(
    r"(?m)(?:^|[;:])[ \t]*+(?:from[ \t]*+(\.*+)[ \t]*+([\w.]*?)[ \t]*+)?"
    r"\bimport\b[ \t]*+(\([^()]*+\)|[^\n;]++)"
)
_BY_NAME = re.compile(r"""import_module\(\s*+["']([\w.]++)["']""")


class Python:
    suffixes = (".py", ".pyi", ".pyx")

    def __init__(self, tree: Tree) -> None:
        self.files = tree.files
        self.modules: dict[str, dict[str, str]] = {}  # Paths by dotted name, then by import root.
        for path in filter(lambda path: path.endswith(self.suffixes), self.files):
            module = path.rpartition(".")[0].removesuffix("/__init__")
            for root in folders(module):
                if not root or f"{root}/__init__.py" not in self.files:
                    name = module[len(root) :].lstrip("/").replace("/", ".")
                    self.modules.setdefault(name, {}).setdefault(root, path)

    def imports(self, path: str, text: str) -> Iterator[str | None]:
        above = folders(path)
        for name in _BY_NAME.findall(text):
            yield self._absolute(name, above)
        source = text[: text.rfind("import") + 10_000] if "import" in text else ""
        source = _STRINGS_AND_COMMENTS.sub("", source).replace("\\\n", " ")
        for dots, module, listed in _IMPORT.findall(source):
            for name in (item.split()[0] for item in listed.strip("()").split(",") if item.strip()):
                whole = f"{module}.{name}" if module else name
                if dots:
                    base = above[min(len(dots), len(above)) - 1]
                    yield self._at(base, whole) or self._at(base, module)
                else:
                    yield self._absolute(whole, above) or self._absolute(module, above)

    def _at(self, folder: str, module: str) -> str | None:
        base = join(folder, module.replace(".", "/"))
        spellings = (join(base, "__init__.py"), *(base + suffix for suffix in self.suffixes if module))
        return next((path for path in spellings if path in self.files), None)

    def _absolute(self, name: str, above: list[str]) -> str | None:
        roots = self.modules.get(name)
        if not roots:
            return None
        near = next((roots[folder] for folder in above if folder in roots), None)
        if near or name.partition(".")[0] in sys.stdlib_module_names:
            return near
        usual = [path for root, path in roots.items() if root.rpartition("/")[2] in ("src", "lib")]
        elsewhere = usual or list(roots.values())
        return elsewhere[0] if len(elsewhere) == 1 else None


def loaded_with(path: str, files: Container[str]) -> list[str]:
    """Python runs every package above a module, and pytest every `conftest.py` above a test."""
    names = ["__init__.py", *(["conftest.py"] if "test" in path.rpartition("/")[2] else [])]
    above = folders(path) if path.endswith(Python.suffixes) else []
    return [found for at in above for name in names if (found := join(at, name)) in files]
