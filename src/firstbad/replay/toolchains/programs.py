"""Stand-ins for the actions that install one program, or only give an output."""

import os
import re
from dataclasses import replace
from pathlib import Path

from firstbad.errors import Untestable
from firstbad.replay.toolchains.launchers import beside, expose, write_script
from firstbad.replay.toolchains.python import PYTHON, words
from firstbad.replay.toolchains.setup_step import WINDOWS, Provided, Step, wanted_range
from firstbad.replay.toolchains.tools import Tool, find, install_packages, program_in
from firstbad.replay.toolchains.versions import ANY

_PACKAGES = {"protoc": "libprotobuf", "task": "go-task"}
_SUBCOMMANDS = {"nextest": "cargo-nextest"}


def setup_program(name: str, step: Step) -> Provided:
    version = step.input("version", f"{name}-version")
    wanted = wanted_range(name, version) if version not in ("", "latest", "*") else ANY
    question = (name.removeprefix("cargo-"), "--version") if name.startswith("cargo-") else ("--version",)
    extras = (f"python {PYTHON.usual}.*",) if name == "pipx" else ()  # What it installs runs on its Python.
    found = find(step, Tool(name, (name,), _PACKAGES.get(name, name), question, extras=extras), wanted)
    return Provided((expose(step, name, [found.program]),))


def install_action(step: Step) -> Provided:
    """taiki-e/install-action: `tool: a,b@1.2`, or the tool's name as the ref."""
    provided = Provided()
    for entry in (step.input("tool", "crate") or step.ref).replace(",", " ").split():
        name, _, version = entry.partition("@")
        if not re.fullmatch(r"[a-z][a-z0-9_-]*", name):
            raise Untestable(f"{name[:60]!r} is not the name of a tool")
        provided = provided.then(_tool(step, _SUBCOMMANDS.get(name, name), version or step.input("version")))
    return provided


def _tool(step: Step, name: str, version: str) -> Provided:
    try:
        return setup_program(name, step.asking({"version": version}))
    except Untestable as reason:
        step.run.note(f"Building {name} with cargo: {reason}")

    def build() -> Path:
        root = step.folder(step.run.cache, name)
        pinned = ["--version", f"~{version}"] if version not in ("", "latest") else []
        step.must(f"installing {name}", "cargo", "install", "--locked", "--root", root, *pinned, name)
        return root / "bin"

    return Provided((expose(step, name, step.search.once(("cargo", name, version), build).iterdir()),))


def cpu_cores(_: Step) -> Provided:
    return Provided(outputs={"count": str(os.cpu_count() or 1)})


def setup_micromamba(step: Step) -> Provided:
    """The environment is this install's own, and always active. Packages are downloaded once."""
    prefix = install_packages(step, ["micromamba"])
    program = prefix and program_in(prefix, ("micromamba",))
    if not program:
        raise Untestable("conda-forge has no micromamba for this machine")
    root = step.folder(step.run.state, "mamba")
    packages = step.search.once("mamba", lambda: step.folder(step.run.cache, "mamba"))
    env = {"MAMBA_ROOT_PREFIX": str(root), "MAMBA_EXE": str(program), "CONDA_PKGS_DIRS": str(packages)}
    provided = Provided((expose(step, "micromamba", beside(program, "micromamba")),), env)
    file = step.input("environment-file").removesuffix("false")
    name = step.input("environment-name")
    if not file and not name:
        return provided
    arguments = [*(("--file", file) if file else ()), *(("--name", name) if name else ())]
    if step.input("condarc-file"):
        arguments += ["--rc-file", step.input("condarc-file")]
    for channel in step.input("channels").replace(",", " ").split():
        arguments += ["--channel", channel]
    arguments += words(step.input("create-args", "extra-specs"))
    create = (str(program), "create", "--yes", "--quiet", *arguments)
    step.after(provided).must("creating the conda environment", *create, cwd=step.workspace)
    made = next((root / "envs").glob("*/conda-meta"), root / "conda-meta").parent
    return provided.then(_activated(step, made))


def provision_micromamba(step: Step) -> Provided:
    """The older action, which reads environment.yml unless told otherwise."""
    return setup_micromamba(replace(step, inputs={"environment-file": "environment.yml", **step.inputs}))


def _activated(step: Step, prefix: Path) -> Provided:
    env = {"CONDA_PREFIX": str(prefix), "CONDA_DEFAULT_ENV": prefix.name}
    inner = ("", "Library/bin", "Scripts") if WINDOWS else ("bin",)
    path = tuple(str(prefix / folder) for folder in inner)
    if not WINDOWS:
        shell = step.folder(step.run.state, "mamba-shell")
        write_script(shell / "micromamba-shell", 'exec bash -eo pipefail "$@"')
        # A login shell, which such jobs use, resets PATH before it reads this file.
        profile = 'export PATH="$CONDA_PREFIX/bin:${MAMBA_EXE%/*}:$PATH"; '
        profile += 'eval "$(micromamba shell hook -s bash)"; '
        profile += 'for f in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do [ ! -f "$f" ] || . "$f"; done'
        append = 'printf "%s\\n" "$1" >> "$HOME/.bash_profile"'
        step.must("activating the conda environment", "sh", "-c", append, "sh", profile)
        path += (str(shell),)
    return Provided(path, env, {"environment-path": str(prefix)})
