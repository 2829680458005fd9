"""Packs a module and all that it imports into a zip file, for a Python that has no packages."""

import ast
import io
import re
import sys
import zipfile
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import firstbad

_SOURCE = Path(firstbad.__file__).parent.parent
_UNUSED = ("git",)  # GitPython is slow to load, so the predicate starts git without it.
_READS_ITS_FOLDER = re.compile(rb"\b(pkgutil|importlib|__file__)\b")


@cache
def pack(main: Path) -> bytes:
    """The same files always give the same bytes. A library with compiled parts is left out."""
    files = {"__main__.py": main}
    waiting, seen = list(_imports(main)), set(_UNUSED)
    while waiting:
        name = waiting.pop()
        if name not in seen:
            seen.add(name)
            found, imported = _own_module(name) if name.split(".")[0] == "firstbad" else _library(name)
            files |= found
            waiting += imported
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, path in sorted(files.items()):
            archive.writestr(zipfile.ZipInfo(name), path.read_bytes(), zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _own_module(name: str) -> tuple[dict[str, Path], list[str]]:
    place = _SOURCE.joinpath(*name.split("."))
    path = place / "__init__.py" if place.is_dir() else place.with_suffix(".py")
    if not path.is_file():  # A name within a module.
        return {}, []
    files = _files(path.parent if _READS_ITS_FOLDER.search(path.read_bytes()) else path, _SOURCE)
    # Python outside a package is data, such as a hook for a test runner.
    modules = (file for file in files if file.endswith(".py") and files[file].with_stem("__init__").exists())
    beside = (module.removesuffix(".py").removesuffix("/__init__").replace("/", ".") for module in modules)
    return files, [name.rpartition(".")[0] or name, *beside, *_imports(path)]


def _library(name: str) -> tuple[dict[str, Path], list[str]]:
    spec = None if name in sys.stdlib_module_names else find_spec(name)
    if spec is None or spec.origin is None:
        return {}, []
    top = Path(spec.origin).parent if spec.submodule_search_locations else Path(spec.origin)
    if top.suffix in (".so", ".pyd") or any(file.suffix in (".so", ".pyd") for file in top.rglob("*")):
        return {}, []
    files = _files(top, top.parent)
    modules = (file for file in files.values() if file.suffix == ".py")
    return files, [needed for module in modules for needed in _imports(module, optional=False)]


def _files(top: Path, base: Path) -> dict[str, Path]:
    found = (path for path in (top, *top.rglob("*")) if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(base).as_posix(): path for path in found}


def _imports(path: Path, optional: bool = True) -> Iterator[str]:
    """Our modules by their full names, and libraries by their first. `optional` looks into functions too."""
    tree = ast.parse(path.read_bytes())
    for node in ast.walk(tree) if optional else tree.body:
        if isinstance(node, ast.Import | ast.ImportFrom) and not getattr(node, "level", 0):
            module = getattr(node, "module", None)
            for name in (f"{module}.{one.name}" if module else one.name for one in node.names):
                yield from (name, module or name) if name.startswith("firstbad.") else name.split(".")[:1]
