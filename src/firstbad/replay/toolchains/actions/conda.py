"""Stand-ins for the actions that make a conda environment."""

import json
import os
import re
from dataclasses import replace
from pathlib import Path

from firstbad.errors import Untestable
from firstbad.replay.toolchains.launchers import add_to_profile, on_path, write_script
from firstbad.replay.toolchains.setup_step import WINDOWS, Provided, SetupStep
from firstbad.replay.toolchains.tools import Tool, find, install_into, install_packages, program_in
from firstbad.replay.toolchains.versions import version_range
from firstbad.report.messages.toolchains import ToolNote
from firstbad.report.reasons.toolchains import SetupTask, ToolProblem

# A login shell, which such jobs use, resets PATH before it reads its profile.
_PROFILE = """export PATH="$CONDA_PREFIX/bin:${MAMBA_EXE%/*}:$PATH"
eval "$(micromamba shell hook -s bash)"
for f in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do [ ! -f "$f" ] || . "$f"; done"""
_PIXI = Tool("pixi", ("pixi",), "pixi", series=1)


def setup_micromamba(step: SetupStep) -> Provided:
    """The environment is this install's own, and always active. Packages are downloaded once."""
    prefix = install_packages(step, ["micromamba"])
    program = prefix and program_in(prefix, ("micromamba",))
    if not program:
        raise ToolProblem.NO_PACKAGE.reason("micromamba")
    root = step.private_folder("mamba")
    packages = step.once("mamba", lambda: step.shared_folder("mamba"))
    env = {"MAMBA_ROOT_PREFIX": str(root), "MAMBA_EXE": str(program), "CONDA_PKGS_DIRS": str(packages)}
    provided = on_path(step, [program], env)
    file, name = step.input("environment-file").removesuffix("false"), step.input("environment-name")
    if not file and not name:
        return provided
    options = [("--file", file), ("--name", name), ("--rc-file", step.input("condarc-file"))]
    options += [("--channel", channel) for channel in step.listed("channels")]
    arguments = [word for option in options if option[1] for word in option]
    arguments += step.arguments("create-args", "extra-specs")
    create = (str(program), "create", "--yes", "--quiet", *arguments)
    step.after(provided).check(SetupTask.CREATE_CONDA_ENV, name, *create, cwd=step.workspace)
    made = next((root / "envs").glob("*/conda-meta"), root / "conda-meta").parent
    return provided.then(_activated(step, made))


def provision_micromamba(step: SetupStep) -> Provided:
    """The older action, which reads environment.yml unless told otherwise."""
    return setup_micromamba(step.with_inputs({"environment-file": "environment.yml", **step.inputs}))


def runners_conda(step: SetupStep) -> Provided:
    """What runners have in `$CONDA`. Jobs install into it, so each install has its own."""
    base = step.run.state / "miniconda"
    if not base.exists():
        base.mkdir()
        step.run.share(base)
        if not install_into(step, base, ["conda", "pip"]):
            raise ToolProblem.NO_PACKAGE.reason("conda")
    step.report(ToolNote.OWN_CONDA)
    packages = step.once("mamba", lambda: step.shared_folder("mamba"))
    env = {"CONDA": str(base), "CONDA_PKGS_DIRS": str(packages)}
    return Provided((str(base / "condabin"),), env)


def conda_unless_downloaded(step: SetupStep) -> Provided:
    """For the real setup-miniconda. Without a conda here, it may still download the one that it names."""
    try:
        return runners_conda(step)
    except Untestable:
        return Provided()


def setup_miniconda(step: SetupStep) -> Provided:
    """For when the real action cannot download its installer."""
    name, version = step.inputs.get("activate-environment", "test").strip(), step.input("python-version")
    inputs = {key: step.input(key) for key in ("environment-file", "condarc-file")}
    inputs |= {
        "environment-name": Path(name).name or "test",
        "channels": step.input("channels") or "conda-forge",
    }
    inputs["create-args"] = f"python={version}" if version else ""
    conda = runners_conda(step)
    made = setup_micromamba(step.with_inputs(inputs))
    programs = step.private_folder("bin")
    (programs / "mamba").symlink_to(made.env["MAMBA_EXE"])
    add_to_profile(step, '. "$CONDA/etc/profile.d/conda.sh"')
    env = {"CONDA_ENVS_PATH": f"{made.env['MAMBA_ROOT_PREFIX']}/envs", "CONDA_ALWAYS_YES": "true"}
    return conda.then(made).then(Provided((str(programs),), env | {"CONDA_SHLVL": "1"}))


def setup_pixi(step: SetupStep) -> Provided:
    """For when the real action cannot download pixi."""
    step = replace(step, workspace=step.workspace / step.input("working-directory"))
    pixi = find(step, _PIXI, version_range("pixi", step.input("pixi-version"))).program
    cache = step.once("pixi", lambda: step.shared_folder("pixi-cache"))
    provided = on_path(step, [pixi], {"PIXI_CACHE_DIR": str(cache)})
    if not step.boolean("run-install", True):
        return provided
    step, manifest = step.after(provided), step.workspace / step.input("manifest-path")
    has_lock = ((manifest if manifest.is_dir() else manifest.parent) / "pixi.lock").exists()
    lock = ["--frozen"] if step.boolean("frozen") else ["--locked"] * step.boolean("locked", has_lock)
    names = step.listed("environments") or ["default"]

    def call(name: str, *command: str) -> str:
        argv = (str(pixi), *command, "--manifest-path", str(manifest), "--environment", name, *lock)
        return step.check(SetupTask.RUN, f"pixi {command[0]}", *argv, cwd=step.workspace)

    for name in names:
        call(name, "install")
    active = step.input("activate-environment")
    if active in ("", "false"):
        return provided
    said = re.search(r"(?ms)^\{.*\}", call(names[0] if active == "true" else active, "shell-hook", "--json"))
    env = json.loads(said[0])["environment_variables"] if said else {}
    old = step.env["PATH"].split(os.pathsep)
    path = tuple(folder for folder in env.pop("PATH", "").split(os.pathsep) if folder and folder not in old)
    return provided.then(Provided(path, env))


def _activated(step: SetupStep, prefix: Path) -> Provided:
    if WINDOWS:
        path = [prefix, prefix / "Library/bin", prefix / "Scripts"]
    else:
        shell = step.private_folder("mamba-shell")
        write_script(shell / "micromamba-shell", 'exec bash -eo pipefail "$@"')
        add_to_profile(step, _PROFILE)
        path = [prefix / "bin", shell]
    env = {"CONDA_PREFIX": str(prefix), "CONDA_DEFAULT_ENV": prefix.name}
    return Provided(tuple(map(str, path)), env, {"environment-path": str(prefix)})
