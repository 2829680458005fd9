"""Stand-ins for the actions that install one program."""

import re
from pathlib import Path

from firstbad.errors import Untestable
from firstbad.replay.toolchains.ci_versions import USUAL_IMAGE, image_series
from firstbad.replay.toolchains.launchers import beside, on_path
from firstbad.replay.toolchains.setup_step import Provided, SetupStep
from firstbad.replay.toolchains.tools import Tool, find
from firstbad.replay.toolchains.versions import ANY, version_range
from firstbad.report.messages.toolchains import ToolNote
from firstbad.report.reasons.toolchains import SetupTask, ToolProblem

_PACKAGES = {"protoc": "libprotobuf", "task": "go-task"}
_COMPANIONS = {"cmake": ("ctest", "cpack")}
_SUBCOMMANDS = {"nextest": "cargo-nextest"}


def setup_program(name: str, step: SetupStep) -> Provided:
    version = step.input("version", f"{name}-version")
    wanted = ANY if version in ("latest", "*") else version_range(name, version)
    args = (name.removeprefix("cargo-"), "--version") if name.startswith("cargo-") else ("--version",)
    # What pipx installs runs on its own Python.
    python = step.shared.ci.preinstalled("python") or image_series(USUAL_IMAGE, "python")
    extras = (f"python {python.text}.*",) if name == "pipx" and python else ()
    found = find(
        step, Tool(name, (name,), _PACKAGES.get(name, name), args, extras=extras, log_name=name), wanted
    )
    return on_path(step, [found.program, *beside(found.program, *_COMPANIONS.get(name, ()))])


def install_action(step: SetupStep) -> Provided:
    """taiki-e/install-action: `tool: a,b@1.2`, or the tool's name as the ref."""
    provided = Provided()
    for entry in step.listed("tool", "crate") or step.ref.replace(",", " ").split():
        name, _, version = entry.partition("@")
        if not re.fullmatch(r"[a-z][a-z0-9_-]*", name):
            raise ToolProblem.NOT_A_TOOL.reason(name[:60])
        provided = provided.then(_tool(step, _SUBCOMMANDS.get(name, name), version or step.input("version")))
    return provided


def _tool(step: SetupStep, name: str, version: str) -> Provided:
    try:
        return setup_program(name, step.with_inputs({"version": version}))
    except Untestable as reason:
        step.run.note(ToolNote.BUILDING.format(name, reason))

    def build() -> Path:
        root = step.shared_folder(name)
        pinned = ["--version", f"~{version}"] if version not in ("", "latest") else []
        step.check(SetupTask.INSTALL, name, "cargo", "install", "--locked", "--root", root, *pinned, name)
        return root / "bin"

    return on_path(step, step.once(("cargo", name, version), build).iterdir())
