"""The stand-in for setup-go."""

import re
from pathlib import Path

from firstbad.replay.toolchains.launchers import beside, expose
from firstbad.replay.toolchains.setup_step import Provided, Step, wanted_range
from firstbad.replay.toolchains.tools import Found, Tool, find
from firstbad.replay.toolchains.versions import ANY, NEWEST, Wanted, dotted

GO = Tool("Go", ("go",), "go-nocgo", ("version",), cached_as="go", managed=("sdk/go*",))


def setup_go(step: Step) -> Provided:
    asked = step.versions("go", "go-version", "go-version-file")
    go = find(step, GO, _range(step, asked[0]) if asked else ANY)
    folder = expose(step, "go", beside(go.program, "go", "gofmt"))
    return Provided((folder,), _cgo(step, go), {"go-version": dotted(go.version), "cache-hit": "false"})


def _range(step: Step, text: str) -> Wanted:
    if text.lower() == "oldstable":
        major, minor = find(step, GO, NEWEST).version[:2]
        text = f"{major}.{minor - 1}"
    return wanted_range("Go", re.sub(r"(?i)^go", "", text))


def _cgo(step: Step, go: Found) -> dict[str, str]:
    """conda-forge's build has cgo off and names its own compilers. `go test -race` needs it on."""
    compiler = step.which("gcc") or step.which("clang")
    if not go.prefix or not compiler:
        return {}
    name = Path(compiler).stem
    defaults = {"CGO_ENABLED": "1", "CC": name, "CXX": "g++" if name == "gcc" else "clang++"}
    return {variable: value for variable, value in defaults.items() if variable not in step.env}
