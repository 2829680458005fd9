"""A private Python installation, made in a fraction of a second from a shared one.

It is not a virtual environment, which `pip install --user` refuses and `uv pip install --system` passes
over in favour of the machine's own. It has a copy of the program, links to the standard library, and
its own site-packages. The thousand files of pip and setuptools are shared by the search.
"""

import hashlib
import json
import os
import shutil
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from firstbad.folders import remove
from firstbad.replay.toolchains import fallback_finder
from firstbad.replay.toolchains.launchers import write_launcher
from firstbad.replay.toolchains.setup_step import WINDOWS, Provided, SetupStep
from firstbad.replay.toolchains.tools import Installation
from firstbad.report.reasons.toolchains import SetupTask, ToolProblem

# Runs on every Python from 2.7 on.
_DESCRIBE = (
    "import json, sys, sysconfig as c; "
    "print(json.dumps(dict(c.get_paths(), prefix=sys.prefix, wheels=c.get_config_var('WHEEL_PKG_DIR'))))"
)
_PACKAGE_FOLDERS = (
    "import json, sys; print(json.dumps([p for p in sys.path if p.endswith('-packages')"
    " and sys.version_info[:2] <= {}]))"
)
_HOOK = "distutils-precedence.pth"
_NOT_LINKED = {"site-packages", "dist-packages", "EXTERNALLY-MANAGED"}


def private_python(step: SetupStep, base: Installation, inherits: bool = False) -> Provided:
    """Asking again for the same Python within one install gives the same installation, as on a runner."""
    name = hashlib.sha256(os.fsencode(base.program)).hexdigest()[:6]
    root = step.run.state / f"python{base.version[0]}.{base.version[1]}-{name}"
    python = root / ("python.exe" if WINDOWS else "bin/python")
    is_new = not os.path.lexists(root)
    shared = step.once(("layout", base.program), lambda: _layout(step, base.program))
    if is_new:
        _copy_python(shared, base, python, root)
    scripts, packages = step.once(("own layout", base.program), lambda: _install_folders(step, python, root))
    if is_new:
        seeds, files = step.once(("seeds", base.program), lambda: _seeds(step, shared, base))
        for path, content in ((root / packages / name, content) for name, content in files.items()):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        (root / scripts).mkdir(parents=True, exist_ok=True)
        for pip in ("pip", f"pip{base.version[0]}", f"pip{base.version[0]}.{base.version[1]}"):
            # Not `-m pip`, which would import modules from the current folder.
            write_launcher(root / scripts / pip, python, seeds / "pip")
        if inherits and base.version >= (3, 8):
            _inherit(step, base, root / packages)
        step.shared.made["packages of", python.parent] = root / packages
        step.run.share(root)
    return Provided(
        tuple(dict.fromkeys((str(python.parent), str(root / scripts)))),
        dict.fromkeys(("pythonLocation", "Python_ROOT_DIR", "Python3_ROOT_DIR"), str(root)),
        {"python-path": str(python)},
    )


def package_folder(step: SetupStep, program: Path) -> Path | None:
    """The site-packages of the private installation that has this program."""
    return step.shared.made.get(("packages of", program.parent))


def _inherit(step: SetupStep, base: Installation, packages: Path) -> None:
    def ask() -> list[str]:
        script = _PACKAGE_FOLDERS.format(base.version[:2])
        ended = step.run.execute(["python" if WINDOWS else "python3", "-Ec", script], cwd=step.run.temp)
        return list(json.loads(ended.output.strip().splitlines()[-1])) if ended.code == 0 else []

    if folders := step.once(("machine packages", base.program), ask):
        shutil.copyfile(fallback_finder.__file__, packages / "_firstbad.py")
        hook = f"import sys, _firstbad; sys.meta_path.append(_firstbad.FallbackFinder({folders!a}))\n"
        (packages / "_firstbad.pth").write_text(hook)


def _layout(step: SetupStep, python: Path) -> dict[str, Any]:
    output = step.check(SetupTask.START, "Python", python, "-Esc", _DESCRIBE)
    layout: dict[str, Any] = json.loads(output.strip().splitlines()[-1])
    return layout


def _install_folders(step: SetupStep, python: Path, root: Path) -> tuple[Path, Path]:
    """Where this installation keeps scripts and packages, which must be inside it."""
    layout = _layout(step, python)
    try:
        scripts, packages = (Path(layout[key]).resolve() for key in ("scripts", "purelib"))
        return scripts.relative_to(root.resolve()), packages.relative_to(root.resolve())
    except ValueError:
        raise ToolProblem.PYTHON_NOT_PRIVATE.reason(layout["prefix"]) from None


def _copy_python(shared: dict[str, Any], base: Installation, python: Path, root: Path) -> None:
    prefix = Path(shared["prefix"])
    if WINDOWS:  # Links need a privilege there.
        shutil.copytree(prefix, root, ignore=shutil.ignore_patterns(*_NOT_LINKED, "Scripts", "Doc", "test"))
        if not (root / "python3.exe").exists():
            shutil.copy2(python, root / "python3.exe")
        return
    python.parent.mkdir(parents=True)
    major, minor = base.version[:2]
    real = python.with_name(f"python{major}.{minor}")
    shutil.copy2(base.program, real)
    aliases = ("pypy", f"pypy{major}") if "pypy" in base.program.name else ()
    for alias in ("python", f"python{major}", *aliases):
        python.with_name(alias).symlink_to(real.name)
    # The runner's Pythons have it, and actions call `$pythonLocation/python`.
    (root / "python").symlink_to(real)
    _link(python.parent, base.program.parent.glob("libpypy*"))
    stdlib, headers = Path(shared["stdlib"]), Path(shared["include"])
    own_stdlib = root / stdlib.relative_to(prefix)
    _link(own_stdlib, (path for path in stdlib.iterdir() if path.name not in _NOT_LINKED))
    # No folder that a package can install into may be a link. The program may need libraries in ../lib.
    _link(own_stdlib.parent, (path for path in stdlib.parent.glob("lib*") if path.is_file()))
    if headers.is_relative_to(prefix):
        parts = (*headers.glob("*.h"), *headers.glob("cpython"), *headers.glob("internal"))
        _link(root / headers.relative_to(prefix), parts)


def _link(folder: Path, paths: Iterable[Path]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for path in paths:
        (folder / path.name).symlink_to(path)


def _may_link(step: SetupStep, base: Installation, package: Path) -> bool:
    """A step may patch pip or setuptools, which must not reach the user's own Python."""
    is_ours = base.prefix is not None
    return not WINDOWS and (is_ours or step.run.user is not None or not os.access(package, os.W_OK))


def _seeds(step: SetupStep, shared: dict[str, Any], base: Installation) -> tuple[Path, dict[str, bytes]]:
    """What a new installation has: pip, and setuptools before 3.12.

    Returns the folder with their code, and the few files that make them count as installed.
    """
    code, source = step.shared_folder("seeds"), Path(shared["purelib"])
    seeds: dict[str, tuple[str, ...]] = {"pip": ("pip", "pip-*-info")}
    if base.version < (3, 12):
        seeds["setuptools"] = ("setuptools", "setuptools-*-info", "pkg_resources", "_distutils_hack", _HOOK)
    bundled = Path(shared["wheels"] or Path(shared["stdlib"], "ensurepip", "_bundled"))
    for name, patterns in seeds.items():
        if (source / name).is_dir():  # Quicker than the wheel: it is compiled already.
            for path in (path for pattern in patterns for path in source.glob(pattern)):
                if path.is_dir() and not path.name.endswith("-info") and _may_link(step, base, path):
                    (code / path.name).symlink_to(path)
                elif path.is_dir() and not path.is_symlink():
                    shutil.copytree(path, code / path.name, symlinks=True)
                else:
                    shutil.copy2(path, code, follow_symlinks=False)
        elif wheel := max(bundled.glob(f"{name}-*.whl"), default=None):
            with zipfile.ZipFile(wheel) as archive:
                archive.extractall(code)
    files = {"0-seeds.pth": os.fsencode(code) + b"\n"}  # Its name sorts before the hook that imports from it.
    for path in (*code.glob("*-info/*"), code / _HOOK):
        if path.is_file() and not (path.is_symlink() or path.parent.is_symlink()):
            files[path.relative_to(code).as_posix()] = path.read_bytes()
    for info in list(code.glob("*-info")):
        remove(info)
        # An upgrade removes what RECORD lists. With the code left out, it then only hides the shared copy.
        own = [name for name in files if name.startswith(f"{info.name}/")]
        own += [_HOOK] * info.name.startswith("setuptools")
        files[f"{info.name}/RECORD"] = "".join(f"{name},,\n" for name in own).encode()
    step.run.share(code)
    return code, files
