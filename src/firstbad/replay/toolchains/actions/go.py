"""The stand-in for setup-go."""

import re
from pathlib import Path

from firstbad.replay.toolchains.launchers import beside, on_path
from firstbad.replay.toolchains.setup_step import Provided, SetupStep
from firstbad.replay.toolchains.tools import Installation, Tool, find, release_in_ci
from firstbad.replay.toolchains.versions import NEWEST, VersionRange, dotted, version_range

GO = Tool(
    "Go", ("go",), "go-nocgo", ("version",), tool_cache_name="go", manager_folders=("sdk/go*",), log_name="go"
)
_LOCAL_FROM = 6  # From this version on, the action keeps Go from downloading another toolchain.


def setup_go(step: SetupStep) -> Provided:
    # A go.mod gives its `toolchain` line and then its `go` line.
    asked = step.versions("go", "go-version", "go-version-file")
    go = find(step, GO, _range(step, asked[-1 if step.env.get("GOTOOLCHAIN") == "local" else 0]))
    env = _cgo(step, go) | ({"GOTOOLCHAIN": "local"} if _stays_local(step) else {})
    outputs = {"go-version": dotted(go.version), "cache-hit": "false"}
    return on_path(step, beside(go.program, "go", "gofmt"), env, outputs)


def _stays_local(step: SetupStep) -> bool:
    if step.major_version is not None:
        return step.major_version >= _LOCAL_FROM
    # The ref is a commit. Where the setting made CI fail, Go's message names it.
    log = step.shared.ci_log
    return bool(step.ref) and (not log or "GOTOOLCHAIN=local" in log)


def _range(step: SetupStep, text: str) -> VersionRange:
    if text.lower() == "oldstable":
        if release_in_ci(step, GO, NEWEST):
            return NEWEST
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
