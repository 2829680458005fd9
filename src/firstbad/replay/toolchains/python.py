"""Stand-ins for setup-python, setup-uv, and the actions that install a Python program."""

import os
import re
import shlex
from dataclasses import replace
from functools import partial
from pathlib import Path

from firstbad.errors import Untestable
from firstbad.replay.toolchains.launchers import beside, expose
from firstbad.replay.toolchains.private_python import private_python
from firstbad.replay.toolchains.setup_step import WINDOWS, Provided, Step, wanted_range
from firstbad.replay.toolchains.tools import Found, Tool, find, find_here, program_in
from firstbad.replay.toolchains.versions import ANY, Wanted, dotted, version_in

# Prints flavour, version and the real program behind shims and virtual environments. It says nothing
# for a Python that we cannot copy: a macOS framework build, or one with no pip to give the copy.
_IDENTIFY = """import glob, os, platform, sys, sysconfig as c
v = c.get_config_var
base = getattr(sys, 'base_prefix', sys.prefix)
names = [os.path.join(base, 'bin', n + v('py_version_short') + getattr(sys, 'abiflags', '')) for n in ('pypy', 'python')]
real = [p for p in names + [os.path.join(base, 'python.exe')] if os.path.exists(p)] + [sys.executable]
lib = c.get_path('stdlib')
pip = glob.glob((v('WHEEL_PKG_DIR') or lib + '/ensurepip/_bundled') + '/pip-*') + glob.glob(lib + '/site-packages/pip')
kind = 'free' if v('Py_GIL_DISABLED') else platform.python_implementation()
if pip and not v('PYTHONFRAMEWORK'): print('|'.join([kind, platform.python_version(), os.path.realpath(real[0])]))
"""  # noqa: E501


def _read(flavour: str, _: Path, answer: str) -> Found | None:
    said = re.search(rf"(?m)^{flavour}\|(.+)\|(.+?)\s*$", answer)
    return Found(Path(said[2]), version_in(said[1]) or ()) if said else None


PYTHON = Tool(
    "Python",
    ("python3", "python"),
    "python",
    ("-Esc", f"exec({_IDENTIFY!r})"),
    partial(_read, "CPython"),
    cached_as="Python",
    managed=("$PYENV_ROOT/versions/*", ".pyenv/versions/*", ".local/share/uv/python/cpython-*"),
    extras=("pip",),
    usual="3.12",
)
FREE_THREADED = replace(
    PYTHON, title="Free-threaded Python", package="python-freethreading", read=partial(_read, "free")
)
PYPY = replace(PYTHON, title="PyPy", programs=("pypy3",), read=partial(_read, "PyPy"), cached_as="PyPy")
UV = Tool("uv", ("uv",), "uv", cached_as="uv")


def find_python(step: Step, text: str, free_threaded: bool = False) -> Found:
    text = re.sub(r"(?i)^(cpython|python)[-@]?", "", text).removesuffix("-dev")
    tool = PYTHON
    if pypy := re.match(r"(?i)pypy[-@]?([0-9.]*)", text):
        text = pypy[1] or "3"
        tool = replace(PYPY, package="python", extras=("pypy", "pip"))
    elif free_threaded or re.search(r"[0-9]t$", text):
        tool, text = FREE_THREADED, text.removesuffix("t")
    if re.fullmatch(r"[0-9]\.[0-9]+", text):
        tool = replace(tool, programs=(*tool.programs, f"python{text}"))
    return find(step, tool, wanted_range("Python", text) if text else ANY)


def setup_python(step: Step) -> Provided:
    versions = step.versions("python", "python-version", "python-version-file", ".python-version")
    provided = Provided()
    for text in reversed(versions or [""]):
        base = find_python(step, text, step.switch("freethreaded"))
        provided = provided.then(private_python(step, base, step.inherits))
    python = provided.outputs["python-path"]
    pip = [f"pip=={step.input('pip-version')}.*"] if step.input("pip-version") else []
    if packages := pip + words(step.input("pip-install")):
        step.must("pip install", python, "-m", "pip", "install", *packages, cwd=step.workspace)
    outputs = {**provided.outputs, "python-version": dotted(base.version), "cache-hit": "false"}
    if not step.switch("update-environment", True):
        return Provided(outputs=outputs)
    return replace(provided, outputs=outputs)


def setup_uv(step: Step) -> Provided:
    step = replace(step, workspace=step.workspace / step.input("working-directory"))
    asked = step.versions("uv", "version", "version-file", "uv.toml", "pyproject.toml")
    uv = _find_uv(step, wanted_range("uv", asked[0]) if asked else ANY)
    folder = expose(step, "uv", beside(uv.program, "uv", "uvx"))
    outputs = {"uv-version": dotted(uv.version), "uv-path": str(uv.program), "cache-hit": "false"}
    provided = _python_for_uv(step).then(Provided((folder,), outputs=outputs))
    if version := step.input("python-version"):
        provided = provided.then(Provided(env={"UV_PYTHON": version}))
    # Version 5 made and activated an environment whenever it was given a Python version.
    if step.switch("activate-environment", bool(version) and step.ref.split(".")[0] == "v5"):
        venv = step.workspace / (step.input("venv-path") or ".venv")
        step.after(provided).must("uv venv", uv.program, "venv", venv, cwd=step.workspace)
        scripts = str(venv / ("Scripts" if WINDOWS else "bin"))
        provided = provided.then(Provided((scripts,), {"VIRTUAL_ENV": str(venv)}, {"venv": str(venv)}))
    return provided


def _find_uv(step: Step, wanted: Wanted) -> Found:
    """From PyPI, which has every release: a project's `required-version` accepts no stand-in."""

    def install() -> Found:
        if not wanted.newest and (found := find_here(step, UV, wanted)):
            return found
        target = step.folder(step.run.cache, "uv")
        python = private_python(step, find(step, PYTHON)).outputs["python-path"]
        pip = (python, "-m", "pip", "install", "--quiet", "--target", target)
        step.must(f"installing uv {wanted.text}", *pip, _requirement("uv", wanted))
        program = program_in(target, ("uv",)) or target / "uv"
        return Found(program, version_in(step.must("starting uv", program, "--version")) or ())

    return step.search.once(("uv", wanted, step.in_container), install)


def _python_for_uv(step: Step) -> Provided:
    """Spare uv the download of a Python that we have. What we cannot provide, it still fetches."""
    asked = step.env.get("UV_PYTHON", "")
    versions = [asked] if asked and not step.input("python-version") else []
    try:
        versions = versions or step.versions("python", "python-version", "", ".python-version")
        if not versions or os.path.isabs(versions[0]):
            return Provided()
        python = private_python(step, find_python(step, versions[0]))
    except Untestable as reason:
        step.run.note(f"Leaving Python to uv: {reason}")
        return Provided()
    if "Python_ROOT_DIR" in step.env and not step.input("python-version"):
        return Provided()  # An earlier step chose the Python that comes first on PATH.
    return Provided(python.path)


def _requirement(name: str, wanted: Wanted) -> str:
    return name + ",".join(f"{sign}{dotted(limit)}" for sign, limit in wanted.choices[-1])


def install_program(step: Step, name: str, version: str = "", *extras: str) -> Provided:
    """As pipx would. Each install has its own, since such tools add plugins and packages to themselves."""
    if "Python_ROOT_DIR" not in step.env:
        step = step.after(private_python(step, find(step, PYTHON)))
    venv = step.folder(step.run.state, name)
    step.must(f"making an environment for {name}", "python", "-m", "venv", "--without-pip", venv)
    scripts = venv / ("Scripts" if WINDOWS else "bin")
    requirement = _requirement(name, wanted_range(name, version) if version else ANY)
    python = scripts / ("python.exe" if WINDOWS else "python")
    uv = _find_uv(step, ANY).program
    if step.execute(uv, "pip", "install", "--quiet", "--python", python, requirement, *extras).code != 0:
        # pip is far slower, but reads pip.conf and serves older Pythons.
        step.must(f"making an environment for {name}", python, "-m", "ensurepip")
        step.must(f"installing {name}", python, "-m", "pip", "install", "--quiet", requirement, *extras)
    return Provided((expose(step, name, beside(scripts / name, name, f"pyproject-{name}")),))


def setup_poetry(step: Step) -> Provided:
    plugins = words(step.input("plugins", "poetry-plugins"))
    provided = install_program(step, "poetry", step.input("version", "poetry-version"), *plugins)
    for setting in ("virtualenvs-create", "virtualenvs-in-project", "virtualenvs-path"):
        if value := step.input(setting):
            step.after(provided).must(
                "poetry config", "poetry", "config", setting.replace("-", ".", 1), value
            )
    return provided.then(Provided(env={"VENV": f".venv/{'Scripts' if WINDOWS else 'bin'}/activate"}))


def setup_pdm(step: Step) -> Provided:
    python = setup_python(step)
    return python.then(install_program(step.after(python), "pdm", step.input("version")))


def build_package(step: Step) -> Provided:
    """hynek/build-and-inspect-python-package: the build, without the inspection."""
    dist = step.folder(step.run.state, "dist")
    only_sdist = ["--sdist"] if step.switch("skip-wheel") else []
    source = step.workspace / step.input("path")
    uv = _find_uv(step, ANY).program
    step.must("building the package", uv, "build", *only_sdist, "--out-dir", dist, source, cwd=step.workspace)
    (dist / ".gitignore").unlink(missing_ok=True)
    name = f"Packages{step.input('upload-name-suffix')}"
    return Provided(outputs={"dist": str(dist), "artifact-name": name}, artifacts={name: dist})


def words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise Untestable(f"the input {text[:60]!r} cannot be split into arguments: {error}") from None
