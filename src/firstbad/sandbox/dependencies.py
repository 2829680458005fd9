"""Lends copies of the user's ignored dependency folders, so that `firstbad run -- npm test` just works."""

import json
import os
import re
import shutil
import tomllib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from firstbad.folders import give
from firstbad.git import history
from firstbad.git.repo import Repo
from firstbad.model import Outcome, Verdict
from firstbad.sandbox.shell import installs_dependencies

_NODE_LOCKS = (
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "yarn.lock",
    "bun.lock",
    "bun.lockb",
)
_PYTHON_LOCKS = ("uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock")
_INSTALL_LINES = {
    "package-lock.json": "npm ci",
    "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
    "yarn.lock": "yarn install",
    "bun.lock": "bun install",
    "package.json": "npm install",
    "uv.lock": "uv sync",
    "requirements.txt": "python3 -m venv .venv && .venv/bin/pip install -r requirements.txt",
}
PYTHON_INSTALL = "python3 -m venv .venv && .venv/bin/pip install -e . pytest"
TOOL_CACHES = (
    ".cache",
    ".vite",
    ".vite-temp",
    ".vitest",
    ".tmp",
)  # In node_modules: made from one commit's code.
_MISSING_PACKAGE = re.compile(
    r"(?i)cannot find|could not resolve|failed to resolve|no module named|not.found"
)
_MAKES_ENVIRONMENT = re.compile(r"\bvenv +\S|\bvirtualenv\b|\buv sync\b")
_MAKES_NODE_MODULES = re.compile(r"\b(npm (ci|i|install)|pnpm (i|install)|yarn install|bun install)\b")


@dataclass(frozen=True)
class DependencyFolder:
    path: str
    pins: tuple[str, ...]  # The files that say what is installed in it.
    install_line: str

    @property
    def is_python(self) -> bool:
        return PurePosixPath(self.path).name != "node_modules"


class DependencyCopier:
    def __init__(self, checkout: Repo | None, setup: str, command: str) -> None:
        self._root = checkout.root if checkout else None
        self._has_setup = bool(setup)
        self._installs = installs_dependencies(f"{setup}\n{command}")
        self._passed_without = False
        self.folders: list[DependencyFolder] = []
        if checkout and self._root:
            for path in history.ignored_folders(checkout):
                loan = _loan(checkout, self._root, path)
                if loan and not (_MAKES_ENVIRONMENT if loan.is_python else _MAKES_NODE_MODULES).search(setup):
                    self.folders.append(loan)

    def copy_into(self, tree: Path, user: int | None) -> DependencyFolder | None:
        """Copy in what fits this commit. Returns a folder that does not fit, and that nothing will install."""
        left_out = None
        for loan in self.folders:
            assert self._root
            target = tree / loan.path
            if os.path.lexists(target) or not target.parent.is_dir():
                continue
            fits = all(_pinned(self._root / pin) == _pinned(tree / pin) for pin in loan.pins)
            # A `pip install` in the set-up needs somewhere private to install to.
            if fits or (loan.is_python and self._installs):
                _copy(self._root, loan, tree)
                give(target, user)
            elif not (self._installs or self._has_setup):
                left_out = loan
        return left_out

    def reconsider(self, verdict: Verdict, left_out: DependencyFolder | None, output: str) -> Verdict:
        """Without its dependencies a commit fails whatever its code, unless the command has no use for them."""
        if left_out is None:
            return verdict
        self._passed_without |= verdict.outcome is Outcome.PASS
        if verdict.outcome is Outcome.PASS or (self._passed_without and not _MISSING_PACKAGE.search(output)):
            return verdict
        return Verdict(
            Outcome.SKIP,
            f"its dependency files differ from yours, so `{left_out.path}` was not lent; "
            f"add `--setup '{left_out.install_line}'`",
        )


def _loan(checkout: Repo, root: Path, path: str) -> DependencyFolder | None:
    folder = PurePosixPath(path)
    is_node = folder.name == "node_modules"
    if not is_node and not (root / path / "pyvenv.cfg").is_file():
        return None

    def is_pin(file: PurePosixPath) -> bool:
        """A lock file that was never committed is in no scratch tree, so it would match none."""
        return (root / file).is_file() and history.file_size(checkout, "HEAD", str(file)) is not None

    locks, manifest = (_NODE_LOCKS, "package.json") if is_node else (_PYTHON_LOCKS, "pyproject.toml")
    pins = next(([up / name] for up in folder.parents for name in locks if is_pin(up / name)), [])
    if not pins:
        pins = [folder.parent / manifest]
        if not is_node:
            lists = sorted((root / path).parent.glob("requirements*.txt"))
            pins += filter(is_pin, (folder.parent / file.name for file in lists))
    lines = (_INSTALL_LINES[pin.name] for pin in reversed(pins) if pin.name in _INSTALL_LINES)
    return DependencyFolder(
        path, tuple(map(str, pins)), next(lines, "npm install" if is_node else PYTHON_INSTALL)
    )


def _pinned(file: Path) -> object:
    """What a file says of dependencies; not the project's own version, scripts or line endings."""
    try:
        text = file.read_bytes().decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    except OSError:
        return None
    try:
        if file.name == "package.json":
            return {
                key: value for key, value in json.loads(text).items() if key.lower().endswith("dependencies")
            }
        if file.name == "package-lock.json":
            lock = json.loads(text)
            for own in (lock, lock.get("packages", {}).get("", {})):
                own.pop("version", None)
            return lock
        if file.name == "pyproject.toml":
            whole = tomllib.loads(text)
            tables = (whole, whole.get("project", {}), whole.get("tool", {}).get("poetry", {}))
            return [value for table in tables for key, value in table.items() if "dependenc" in key] or None
    except (ValueError, AttributeError):
        pass
    return text


def _copy(root: Path, loan: DependencyFolder, tree: Path) -> None:
    """Links and editable installs that led into the checkout lead into the scratch tree."""
    source, target = (root / loan.path).resolve(), tree / loan.path
    moves = [(str(source), str(target)), (str(root), str(tree))]
    for folder, folders, files in os.walk(source):
        place = target / Path(folder).relative_to(source)
        place.mkdir()
        if place.name == "node_modules":
            folders[:] = [name for name in folders if name not in TOOL_CACHES]
        for name in folders + files:
            entry = os.path.join(folder, name)
            if os.path.islink(entry):
                os.symlink(
                    _relink(entry, source, root, moves), place / name, target_is_directory=name in folders
                )
            elif name in files and os.path.isfile(entry) and not _is_editable_bytecode(name):
                shutil.copy2(entry, place / name)
                if _may_hold_paths(place, name):
                    _rewrite(place / name, moves)


def _relink(link: str, source: Path, root: Path, moves: list[tuple[str, str]]) -> str:
    written = os.readlink(link)
    leads_to = Path(os.path.normpath(os.path.join(os.path.dirname(link), written)))
    if not os.path.isabs(written) and (leads_to.is_relative_to(source) or leads_to.is_relative_to(root)):
        return written
    for old, new in moves:
        if leads_to.is_relative_to(old):
            return str(new / leads_to.relative_to(old))
    return str(leads_to)


def _is_editable_bytecode(name: str) -> bool:
    return name.endswith(".pyc") and "editable" in name


def _may_hold_paths(folder: Path, name: str) -> bool:
    if folder.name in ("bin", ".bin", "Scripts") or name in ("pyvenv.cfg", "direct_url.json"):
        return True
    return folder.name == "site-packages" and (name.endswith((".pth", ".egg-link")) or "editable" in name)


def _rewrite(file: Path, moves: list[tuple[str, str]]) -> None:
    if file.stat().st_size > 1 << 20:
        return
    content = file.read_bytes()
    if b"\0" not in content:
        new_for = {os.fsencode(old): os.fsencode(new) for old, new in moves}
        pattern = b"(" + b"|".join(map(re.escape, new_for)) + rb")(?![\w.-])"
        changed = re.sub(pattern, lambda match: new_for[match[1]], content)
        if changed != content:
            file.chmod(file.stat().st_mode | 0o200)
            file.write_bytes(changed)
