"""The stand-in for setup-go."""

import re
from pathlib import Path

from firstbad.replay.toolchains.launchers import beside, on_path
from firstbad.replay.toolchains.setup_step import Provided, SetupStep
from firstbad.replay.toolchains.tools import Installation, Tool, find
from firstbad.replay.toolchains.versions import NEWEST, VersionRange, dotted, version_range

GO = Tool("Go", ("go",), "go-nocgo", ("version",), tool_cache_name="go", manager_folders=("sdk/go*",))


def setup_go(step: SetupStep) -> Provided:
    go = find(step, GO, _range(step, step.versions("go", "go-version", "go-version-file")[0]))
    outputs = {"go-version": dotted(go.version), "cache-hit": "false"}
    return on_path(step, beside(go.program, "go", "gofmt"), _cgo(step, go), outputs)


def _range(step: SetupStep, text: str) -> VersionRange:
    if text.lower() == "oldstable":
        major, minor = find(step, GO, NEWEST).version[:2]
        text = f"{major}.{minor - 1}"
    return version_range("Go", re.sub(r"(?i)^go(?=.)", "", text))


def _cgo(step: SetupStep, go: Installation) -> dict[str, str]:
    """conda-forge's build has cgo off and names its own compilers. `go test -race` needs it on."""
    compiler = step.which("gcc") or step.which("clang")
    if not go.prefix or not compiler:
        return {}
    name = Path(compiler).stem
    defaults = {"CGO_ENABLED": "1", "CC": name, "CXX": "g++" if name == "gcc" else "clang++"}
    return {variable: value for variable, value in defaults.items() if variable not in step.env}
