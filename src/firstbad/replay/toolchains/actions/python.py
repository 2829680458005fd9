"""Stand-ins for setup-python, setup-uv, and the actions that install a Python program."""

import os
import re
from dataclasses import replace
from functools import partial

from firstbad.errors import Untestable
from firstbad.replay.toolchains.actions.package_metadata import package_outputs
from firstbad.replay.toolchains.launchers import beside, on_path
from firstbad.replay.toolchains.private_python import private_python
from firstbad.replay.toolchains.setup_step import WINDOWS, Provided, SetupStep
from firstbad.replay.toolchains.tools import (
    Installation,
    Tool,
    find,
    find_any,
    find_installed,
    parse_identity,
    program_in,
    release_in_ci,
)
from firstbad.replay.toolchains.version_file import read_versions
from firstbad.replay.toolchains.versions import ANY, VersionRange, dotted, version_in, version_range
from firstbad.report.messages.toolchains import ToolNote
from firstbad.report.reasons.toolchains import SetupTask

_SCRIPTS = "Scripts" if WINDOWS else "bin"
# Prints implementation, version and the real program behind shims and virtual environments. It says nothing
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


PYTHON = Tool(
    "Python",
    ("python3", "python"),
    "python",
    ("-Esc", f"exec({_IDENTIFY!r})"),
    partial(parse_identity, "CPython"),
    tool_cache_name="Python",
    manager_folders=("$PYENV_ROOT/versions/*", ".pyenv/versions/*", ".local/share/uv/python/cpython-*"),
    extras=("pip",),
    log_name="python",
    takes_newest=True,
)
FREE_THREADED = replace(
    PYTHON,
    title="Free-threaded Python",
    package="python-freethreading",
    parse=partial(parse_identity, "free"),
)
PYPY = replace(
    PYTHON,
    title="PyPy",
    programs=("pypy3",),
    parse=partial(parse_identity, "PyPy"),
    tool_cache_name="PyPy",
    log_name="pypy",
)
# A job names it by its own release, such as 24.1, and not by the version of the language.
GRAALPY = Tool(
    "GraalPy",
    ("graalpy",),
    "graalpy",
    parse=lambda program, said: Installation(program, version_in(said.rpartition("GraalVM")[2]) or ()),
    tool_cache_name="GraalPy",
    manager_folders=("$PYENV_ROOT/versions/graalpy-*", ".pyenv/versions/graalpy-*"),
    log_name="graalpy",
)
UV = Tool("uv", ("uv",), "uv", tool_cache_name="uv", log_name="uv")


def find_python(step: SetupStep, text: str, free_threaded: bool = False) -> Installation:
    text = re.sub(r"(?i)^(cpython|python)[-@]?", "", text).removesuffix("-dev")
    tool = PYTHON
    if pypy := re.match(r"(?i)pypy[-@]?([0-9.]*)", text):
        text = pypy[1] or "3"
        tool = replace(PYPY, package="python", extras=("pypy", "pip"))
    elif free_threaded or re.search(r"[0-9]t$", text):
        tool, text = FREE_THREADED, text.removesuffix("t")
    if re.fullmatch(r"[0-9]\.[0-9]+", text):
        tool = replace(tool, programs=(*tool.programs, f"python{text}"))
    wanted = version_range("Python", text)
    step.shared.picked.setdefault(("python", wanted), ())  # A pin holds even when uv has to fetch it.
    found = find(step, tool, wanted)
    step.shared.picked["python", wanted] = found.version
    return found


def setup_python(step: SetupStep) -> Provided:
    provided = Provided()
    for text in step.versions("python", "python-version", "python-version-file", ".python-version"):
        if graal := re.match(r"(?i)graalpy-?(.*)", text):
            base = find(step, GRAALPY, version_range("GraalPy", graal[1]))
            provided = provided.then(_virtual_environment(step, base))
        else:
            # pyenv-virtualenv writes `3.12.1/envs/name`.
            base = find_python(step, text.partition("/")[0], step.boolean("freethreaded"))
            provided = provided.then(private_python(step, base, step.inherits))
    python = provided.outputs["python-path"]
    pip = [f"pip=={step.input('pip-version')}.*"] if step.input("pip-version") else []
    if packages := pip + step.arguments("pip-install"):
        install = (python, "-m", "pip", "install", *packages)
        step.check(SetupTask.RUN, "pip install", *install, cwd=step.workspace)
    outputs = {**provided.outputs, "python-version": dotted(base.version), "cache-hit": "false"}
    return replace(provided if step.boolean("update-environment", True) else Provided(), outputs=outputs)


def _virtual_environment(step: SetupStep, base: Installation) -> Provided:
    """For a Python whose installation we cannot copy."""
    root = step.private_folder(base.program.name)
    step.check(SetupTask.MAKE_VENV, base.program.name, base.program, "-m", "venv", root)
    env = dict.fromkeys(("pythonLocation", "Python_ROOT_DIR", "Python3_ROOT_DIR"), str(root))
    return Provided((str(root / _SCRIPTS),), env, {"python-path": str(root / _SCRIPTS / "python")})


def setup_uv(step: SetupStep) -> Provided:
    step = replace(step, workspace=step.workspace / step.input("working-directory"))
    asked = step.versions("uv", "version", "version-file", "uv.toml", "pyproject.toml")[0]
    # `latest-known` is the newest release that the action's own copy knows. Only CI's log tells which.
    uv = _find_uv(step, version_range("uv", asked.removesuffix("-known")))
    version = step.input("python-version")
    if not (version or step.env.get("UV_PYTHON")) and step.input("version-file").endswith(".tool-versions"):
        version = "".join(read_versions(step.workspace, step.input("version-file"), "python")[:1])
    outputs = {"uv-version": dotted(uv.version), "uv-path": str(uv.program), "cache-hit": "false"}
    outputs |= {"uvx-path": str(uv.program.with_stem("uvx")), "python-cache-hit": "false"}
    env = {"UV_PYTHON": version} if version else {}
    provided = _python_for_uv(step, version).then(
        on_path(step, beside(uv.program, "uv", "uvx"), env, outputs)
    )
    # Version 5 made and activated an environment whenever it was given a Python version.
    if step.boolean("activate-environment", bool(version) and step.major_version == 5):
        venv = step.workspace / (step.input("venv-path") or ".venv")
        command = (str(uv.program), "venv", str(venv), *["--no-project"] * step.boolean("no-project"))
        step.after(provided).check(SetupTask.RUN, "uv venv", *command, cwd=step.workspace)
        active = Provided((str(venv / _SCRIPTS),), {"VIRTUAL_ENV": str(venv)}, {"venv": str(venv)})
        provided = provided.then(active)
    found = version or _python_that_uv_finds(step.after(provided), uv)
    return provided.then(Provided(outputs={"python-version": found}))


def _python_that_uv_finds(step: SetupStep, uv: Installation) -> str:
    path = step.execute(uv.program, "python", "find", cwd=step.workspace)
    said = step.execute(path.output.strip().splitlines()[-1], "--version") if path.code == 0 else path
    return said.output.split()[1] if said.code == 0 else "unknown"


def _find_uv(step: SetupStep, wanted: VersionRange) -> Installation:
    """From PyPI, which has every release: a project's `required-version` accepts no stand-in."""

    def install(wanted: VersionRange) -> Installation:
        if not wanted.newest and (found := find_installed(step, UV, wanted)):
            return found
        target = step.shared_folder("uv")
        python = private_python(step, find_any(step, PYTHON)).outputs["python-path"]
        pip = (python, "-m", "pip", "install", "--quiet", "--target", target)
        step.check(SetupTask.INSTALL, f"uv {wanted.text}", *pip, _requirement("uv", wanted))
        program = program_in(target, ("uv",)) or target / "uv"
        output = step.check(SetupTask.START, "uv", program, "--version")
        return Installation(program, version_in(output) or ())

    def as_in_ci() -> Installation:
        if not (release := release_in_ci(step, UV, wanted)):
            return install(wanted)
        try:
            return install(release.first_numbers())
        except Untestable:
            if release.required:
                raise
        found = install(wanted)
        step.report(ToolNote.NOT_AS_IN_CI.format(UV.title, dotted(found.version), release.text))
        return found

    return step.once(("uv", wanted, step.in_container), as_in_ci)


def _python_for_uv(step: SetupStep, named: str) -> Provided:
    """Spare uv the download of a Python that we have. What we cannot provide, it still fetches."""
    try:
        asked = named or step.env.get("UV_PYTHON") or step.versions("python", "", "", ".python-version")[0]
        if not asked or os.path.isabs(asked):
            return Provided()
        python = private_python(step, find_python(step, asked))
    except Untestable as reason:
        if "python" in step.shared.ci.required:
            raise
        step.report(ToolNote.LEFT_TO_UV.format(reason))
        return Provided()
    if "Python_ROOT_DIR" in step.env and not named:
        return Provided()  # An earlier step chose the Python that comes first on PATH.
    return Provided(python.path)


def _requirement(name: str, wanted: VersionRange) -> str:
    return name + ",".join(f"{sign}{dotted(limit)}" for sign, limit in wanted.choices[-1])


def install_program(step: SetupStep, name: str, version: str = "", *extras: str) -> Provided:
    """As pipx would. Each install has its own, since such tools add plugins and packages to themselves."""
    if "Python_ROOT_DIR" not in step.env:
        step = step.after(private_python(step, find(step, PYTHON)))
    venv = step.private_folder(name)
    step.check(SetupTask.MAKE_VENV, name, "python", "-m", "venv", "--without-pip", venv)
    scripts = venv / _SCRIPTS
    requirement = _requirement(name, version_range(name, version))
    python = scripts / ("python.exe" if WINDOWS else "python")
    uv = _find_uv(step, ANY).program
    if step.execute(uv, "pip", "install", "--quiet", "--python", python, requirement, *extras).code != 0:
        # pip is far slower, but reads pip.conf and serves older Pythons.
        step.check(SetupTask.MAKE_VENV, name, python, "-m", "ensurepip")
        step.check(SetupTask.INSTALL, name, python, "-m", "pip", "install", "--quiet", requirement, *extras)
    return on_path(step, beside(scripts / name, name, f"pyproject-{name}"))


def setup_poetry(step: SetupStep) -> Provided:
    plugins = step.arguments("plugins")
    provided = install_program(step, "poetry", step.input("version", "poetry-version"), *plugins)
    for setting in ("virtualenvs-create", "virtualenvs-in-project", "virtualenvs-path"):
        if value := step.input(setting):
            config = ("poetry", "config", setting.replace("-", ".", 1), value)
            step.after(provided).check(SetupTask.RUN, "poetry config", *config)
    return provided.then(Provided(env={"VENV": f".venv/{_SCRIPTS}/activate"}))


def setup_pdm(step: SetupStep) -> Provided:
    python = setup_python(step)
    return python.then(install_program(step.after(python), "pdm", step.input("version")))


def build_package(step: SetupStep) -> Provided:
    """hynek/build-and-inspect-python-package: the build, without the inspection."""
    dist = step.private_folder("dist")
    only_sdist = ["--sdist"] if step.boolean("skip-wheel") else []
    source = step.workspace / step.input("path")
    uv = _find_uv(step, ANY).program
    step.check(SetupTask.BUILD, "", uv, "build", *only_sdist, "--out-dir", dist, source, cwd=step.workspace)
    (dist / ".gitignore").unlink(missing_ok=True)
    name = f"Packages{step.input('upload-name-suffix')}"
    outputs = package_outputs(dist, step.boolean("include-free-threaded"))
    return Provided(outputs={"dist": str(dist), "artifact-name": name, **outputs}, artifacts={name: dist})
