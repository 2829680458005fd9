"""Stand-ins for the actions that make a conda environment."""

from pathlib import Path

from firstbad.replay.toolchains.launchers import on_path, write_script
from firstbad.replay.toolchains.setup_step import WINDOWS, Provided, SetupStep
from firstbad.replay.toolchains.tools import install_packages, program_in
from firstbad.report.reasons.toolchains import SetupTask, ToolProblem

# A login shell, which such jobs use, resets PATH before it reads its profile.
_PROFILE = """export PATH="$CONDA_PREFIX/bin:${MAMBA_EXE%/*}:$PATH"
eval "$(micromamba shell hook -s bash)"
for f in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do [ ! -f "$f" ] || . "$f"; done"""


def setup_micromamba(step: SetupStep) -> Provided:
    """The environment is this install's own, and always active. Packages are downloaded once."""
    prefix = install_packages(step, ["micromamba"])
    program = prefix and program_in(prefix, ("micromamba",))
    if not program:
        raise ToolProblem.NO_MICROMAMBA.reason()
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


def _activated(step: SetupStep, prefix: Path) -> Provided:
    if WINDOWS:
        path = [prefix, prefix / "Library/bin", prefix / "Scripts"]
    else:
        shell = step.private_folder("mamba-shell")
        write_script(shell / "micromamba-shell", 'exec bash -eo pipefail "$@"')
        append = 'printf "%s\\n" "$1" >> "$HOME/.bash_profile"'
        step.check(SetupTask.ACTIVATE_CONDA_ENV, prefix.name, "sh", "-c", append, "sh", _PROFILE)
        path = [prefix / "bin", shell]
    env = {"CONDA_PREFIX": str(prefix), "CONDA_DEFAULT_ENV": prefix.name}
    return Provided(tuple(map(str, path)), env, {"environment-path": str(prefix)})
