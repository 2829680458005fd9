"""The tools that a hosted runner has with no set-up step, provided when a job's scripts call them."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from firstbad.errors import Untestable
from firstbad.replay.toolchains.actions import go, java, node, programs, python, rust
from firstbad.replay.toolchains.private_python import private_python
from firstbad.replay.toolchains.setup_step import Provided, SetupStep
from firstbad.replay.toolchains.tools import find, find_installed
from firstbad.report.messages.toolchains import ToolNote

Provide = Callable[[SetupStep], Provided]
_COMMAND_START = r"(?:^|[;&|(`{!]|\b(?:then|do|else|if|elif|while|until|time|xargs|exec)\s)\s*(?:\w+=\S*\s+)*"
_INSTALLERS = r"\b(pip3?|uv|poetry|pdm|pipenv)\s+(install|sync|pip)\b"
_MAY_INSTALL = r"(?i)install|\b(?:sync|make|setup|bootstrap|venv|pip3?)\b"
_BRING_PYTHON = {python.setup_python, python.setup_uv, python.setup_pdm}
# The program, the commands that need it, and its source.
_PROGRAMS: tuple[tuple[str, str, Provide], ...] = (
    ("yarn", "yarn", lambda step: node.npm_program(step, "yarn", "1", "yarn")),
    ("go", "go|gofmt", go.setup_go),
    ("javac", r"java|javac|mvn|gradle|\./mvnw|\./gradlew", java.setup_java),
    ("mvn", "mvn", java.setup_maven),
    ("gradle", "gradle", lambda step: java.setup_gradle(step.with_inputs({"gradle-version": "*"}))),
    *((name, name, partial(programs.setup_program, name)) for name in ("pipx", "cmake", "jq")),
)


def calls(script: str, program: str) -> str | None:
    """The first use, as a command, of a program that matches this pattern."""
    lines = (line.strip() for line in script.splitlines())
    uses = (re.search(rf"{_COMMAND_START}({program})(?![\w.=-])", line) for line in lines if line[:1] != "#")
    return next((use[1] for use in uses if use), None)


def only_picks_python(script: str, set_up: set[Provide]) -> bool:
    """The job picks a version and calls it, with nothing that could install a package."""
    picks = set_up & _BRING_PYTHON == {python.setup_python}
    return picks and bool(calls(script, "python3?")) and not re.search(_MAY_INSTALL, script)


def add_preinstalled(step: SetupStep, script: str, set_up: set[Provide]) -> SetupStep:
    """`set_up` holds the stand-ins of the job's own steps."""
    for provide in [provide for provide in _needed(step, script, set_up) if provide not in set_up]:
        try:
            step = step.after(provide(step))
        except Untestable as reason:  # The step that needs it may yet install it, or never run.
            step.run.note(ToolNote.WITHOUT_TOOL.format(reason))
    return step


def _needed(step: SetupStep, script: str, set_up: set[Provide]) -> Iterator[Provide]:
    # A job that brings no Python relies on the machine's packages. On a laptop, only if it installs none.
    inherits = not set_up & _BRING_PYTHON and (step.shared.on_runner or not re.search(_INSTALLERS, script))
    inherits = inherits or only_picks_python(script, set_up)
    # Python and Node are made private even when no step names them: a Makefile may install into them.
    if calls(script, "python3?|pip3?") or step.which("python3") or step.which("python"):
        yield lambda step: Provided(private_python(step, find(step, python.PYTHON), inherits).path)
    if find_installed(step, node.NODE):
        yield lambda step: Provided(node.setup_node(step).path)
    elif calls(script, "node|npm|npx|corepack|yarn"):
        yield node.setup_node
    if calls(script, "cargo|rustc|rustup") and not set_up & {rust.setup_rust, rust.setup_rust_strictly}:
        yield rust.default_rust
    yield from (
        provide for name, users, provide in _PROGRAMS if calls(script, users) and not step.which(name)
    )
