"""Copies the user's ignored dependency folders into scratch trees, so that `-- npm test` just works."""

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from firstbad.ecosystems import installs
from firstbad.ecosystems.dependency_files import dependency_part
from firstbad.ecosystems.installed import COME_WITH_PYTHON, uninstall_all_but
from firstbad.ecosystems.installs import ExistingInstall
from firstbad.ecosystems.managers.pip import VIRTUAL_ENVIRONMENT
from firstbad.folders import give
from firstbad.git import history
from firstbad.git.repo import Repo
from firstbad.model import Outcome, Verdict
from firstbad.packages import AsOf
from firstbad.report.reasons import sandbox as reasons
from firstbad.sandbox.interfaces import Run
from firstbad.stopping import check_stop

_STARTED = re.compile(r"(?m)(?:^|[;&|(]|\s-m|\brun)\s*(?:\w+=\S*\s+)*(?:\S*/)?([\w.-]+)")
_INSTALLS_INTO_ACTIVE = re.compile(r"\b(pip3? (install|sync)|poetry (install|sync))\b(?!.*\s(--target|-t)\b)")
_MISSING_PACKAGE = re.compile(
    r"(?i)cannot find|could not resolve|failed to resolve|no module named|not.found"
)


class DependencyCopier:
    def __init__(self, checkout: Repo | None, setup: str, command: str) -> None:
        self._root = checkout.root if checkout else None
        self._has_setup = bool(setup)
        self._script = f"{setup}\n{command}"
        self._installs = installs.installs_dependencies(self._script)
        # What the check starts, such as pytest, which its install may not bring back.
        self._programs = _STARTED.findall(self._script)
        self._passed_without = False
        self.folders: list[ExistingInstall] = []
        if checkout and self._root:
            for path in history.ignored_folders(checkout):
                folder = installs.install_at(
                    self._root, path, lambda file: history.file_size(checkout, "HEAD", file) is not None
                )
                if folder and not installs.makes_folder(setup, folder.kind):
                    self.folders.append(folder)

    def copy_into(self, tree: Path, user: int | None, as_of: AsOf | None = None) -> ExistingInstall | None:
        """Copy in what fits this commit. Returns a folder that does not fit, and that nothing will install."""
        left_out = None
        for folder in self.folders:
            assert self._root
            target = tree / folder.path
            inside = target.parent.resolve().is_relative_to(tree.resolve())  # A link could lead out.
            if os.path.lexists(target) or not (inside and target.parent.is_dir()):
                continue
            fits = all(_wanted(self._root, file) == _wanted(tree, file) for file in folder.dependency_files)
            # An installer would keep today's packages wherever it found them.
            anew = as_of is not None and installs.installs_into(self._script, folder.kind)
            if anew and (folder.kind is not VIRTUAL_ENVIRONMENT or (as_of and as_of.toolchains)):
                continue
            # A `pip install` in the set-up needs somewhere private to install to.
            if fits or (folder.kind is VIRTUAL_ENVIRONMENT and self._installs):
                _copy(self._root / folder.path, target, self._root, tree, folder.kind.caches)
                if anew:
                    uninstall_all_but(target, [*COME_WITH_PYTHON, *self._programs])
                give(target, user)
            elif not (self._installs or self._has_setup):
                left_out = folder
        return left_out

    def stand_in_for_active(self, run: Run) -> None:
        """An active environment outside the checkout must neither keep today's packages nor get older ones."""
        active, copy = Path(run.env.get("VIRTUAL_ENV") or run.tree), run.state / "active-environment"
        if not (
            self._root and _INSTALLS_INTO_ACTIVE.search(self._script) and VIRTUAL_ENVIRONMENT.is_at(active)
        ):
            return
        if active.is_relative_to(run.tree) or installs.makes_folder(self._script, VIRTUAL_ENVIRONMENT):
            return
        if not copy.exists():
            _copy(active, copy, self._root, run.tree)
            uninstall_all_but(copy, [*COME_WITH_PYTHON, *self._programs])
        programs = copy / ("Scripts" if os.name == "nt" else "bin")
        run.env |= {"VIRTUAL_ENV": str(copy), "PATH": f"{programs}{os.pathsep}{run.env.get('PATH', '')}"}

    def reconsider(self, verdict: Verdict, left_out: ExistingInstall | None, output: str) -> Verdict:
        """Without its dependencies a commit fails whatever its code, unless the command has no use for them."""
        if left_out is None:
            return verdict
        self._passed_without |= verdict.outcome is Outcome.PASS
        if verdict.outcome is Outcome.PASS or (self._passed_without and not _MISSING_PACKAGE.search(output)):
            return verdict
        return Verdict.because(reasons.other_dependencies(left_out.path, left_out.install_line))


def _wanted(root: Path, file: str) -> object:
    try:
        return dependency_part(file, (root / file).read_bytes())
    except OSError:
        return None


def _copy(source: Path, target: Path, root: Path, tree: Path, caches: Sequence[str] = ()) -> None:
    """Links and editable installs that led into the checkout lead into the scratch tree."""
    source = source.resolve()
    moves = [(str(source), str(target)), (str(root), str(tree))]
    for folder, folders, files in os.walk(source):
        check_stop()
        place = target / Path(folder).relative_to(source)
        place.mkdir()
        if place.name == target.name:
            folders[:] = [name for name in folders if name not in caches]
        for name in folders + files:
            entry = os.path.join(folder, name)
            if os.path.islink(entry):
                leads_to = _relink(entry, source, root, moves)
                os.symlink(leads_to, place / name, target_is_directory=name in folders)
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
