"""Reads the files in which a commit names its toolchain."""

import json
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from firstbad.report.reasons.toolchains import ToolProblem
from firstbad.text import decode

MAX_BYTES = 1_000_000
MAX_LOCK_BYTES = 20_000_000
_NAMES = {"node": ("nodejs", "node"), "go": ("golang", "go")}
_KEYS = {
    ("package.json", "node"): ("volta.node", "devEngines.runtime", "engines.node"),
    ("package.json", "pnpm"): ("packageManager", "devEngines.packageManager", "engines.pnpm"),
    ("package.json", "bun"): ("packageManager", "engines.bun"),
    ("composer.json", "php"): ("config.platform.php",),
    ("composer.lock", "php"): ("platform-overrides.php",),
    ("global.json", "dotnet"): ("sdk.version",),
    ("pyproject.toml", "python"): ("project.requires-python", "tool.poetry.dependencies.python"),
    ("pyproject.toml", "uv"): ("tool.uv.required-version",),
    ("uv.toml", "uv"): ("required-version",),
    ("pipfile", "python"): ("requires.python_full_version", "requires.python_version"),
    ("rust-toolchain.toml", "rust"): ("toolchain.channel",),
}


def read_versions(workspace: Path, name: str, tool: str) -> list[str]:
    """The versions of `tool` that this file asks for, in its order; none if it is absent or silent."""
    text = _read_text(workspace, name)
    if text is None:
        return []
    kind = Path(name).name.lower()
    if kind == "rust-toolchain" and "[toolchain]" in text:
        kind = "rust-toolchain.toml"
    try:
        return _versions(kind, text, tool)
    except (ValueError, RecursionError) as error:
        raise ToolProblem.FILE_INVALID.reason(name, tool, error) from None


def _read_text(workspace: Path, name: str) -> str | None:
    path = workspace / name
    try:
        if not path.is_file():
            return None
        # We may be root, and a link could point at something that tested code must not see quoted.
        if not path.resolve().is_relative_to(workspace.resolve()):
            raise ToolProblem.FILE_OUTSIDE.reason(name)
        if path.stat().st_size > (limit := MAX_LOCK_BYTES if name.endswith(".lock") else MAX_BYTES):
            raise ToolProblem.FILE_TOO_LARGE.reason(name, limit)
        return "\n".join(decode(path.read_bytes()).splitlines())
    except OSError as error:
        raise ToolProblem.FILE_UNREADABLE.reason(name, error.strerror) from None


def _versions(kind: str, text: str, tool: str) -> list[str]:
    if tool == "uv" and kind.endswith("uv.lock"):
        packages = tomllib.loads(text).get("package")
        locked = (_entry(each, tool) for each in packages) if isinstance(packages, list) else ()
        return list(filter(None, locked))[:1]
    if tool == "uv" and kind.endswith(".txt"):
        return _required(text.split("\n"), tool)
    if kind == "global.json":  # .NET allows comments in it.
        text = re.sub(r'("(?:[^"\\]|\\.)*")|//.*|/\*(?s:.*?)(?:\*/|\Z)', r"\1", text)
    if kind.endswith((".json", ".toml")) or kind in ("pipfile", "composer.lock"):
        document = json.loads(text) if kind.endswith((".json", ".lock")) else tomllib.loads(text)
        keys = _KEYS.get((kind, tool), (f"tools.{tool}",))  # The default is mise's layout.
        named = [version for key in keys if (version := _entry(_at(document, key), tool))][:1]
        return named or (_required(_dependencies(document), tool) if tool == "uv" else [])
    lines = [words for line in text.split("\n") if (words := line.split("#")[0].split())]
    if kind in ("go.mod", "go.work"):
        said = {words[0]: words[1] for words in lines if len(words) > 1}
        chosen = [said.get("toolchain", "default").removeprefix("go"), said.get("go", "default")]
        return [version for version in chosen if version != "default"]
    if kind == ".tool-versions":
        return next((words[1:2] for words in lines if words[0].lower() in _NAMES.get(tool, (tool,))), [])
    if kind == ".sdkmanrc":
        return re.findall(rf"(?m)^\s*{tool}\s*=\s*(\S+)", text)
    return [" ".join(words) for words in lines]


def _dependencies(pyproject: Any) -> list[str]:
    tables = (_at(pyproject, key) for key in ("project.optional-dependencies", "dependency-groups"))
    groups = [group for table in tables if isinstance(table, dict) for group in table.values()]
    lists = (group for group in (_at(pyproject, "project.dependencies"), *groups) if isinstance(group, list))
    return [entry for group in lists for entry in group if isinstance(entry, str)]


def _required(requirements: Iterable[str], package: str) -> list[str]:
    found = (re.match(rf"(?i)\s*{package}\s*([=<>~!][^;#\\]*)", line) for line in requirements)
    return [each[1].partition(" --")[0].strip() for each in found if each][:1]


def _at(document: Any, key: str) -> Any:
    for part in key.split("."):
        document = document.get(part) if isinstance(document, dict) else None
    return document


def _entry(value: Any, tool: str) -> str | None:
    """A version from `"20"`, `"pnpm@9.1.0+sha512.…"`, `{"name": …, "version": …}` or a list of those."""
    if isinstance(value, list):
        return next(filter(None, (_entry(item, tool) for item in value)), None)
    if isinstance(value, dict):
        return _entry(value.get("version"), tool) if value.get("name", tool) == tool else None
    if not isinstance(value, str):
        return None
    name, at, version = value.partition("@")
    if at:
        return version.split("+")[0] if name == tool else None
    return value.strip()
