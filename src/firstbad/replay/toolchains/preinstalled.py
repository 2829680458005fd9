"""The toolchains that a hosted runner has with no set-up step, provided when a job calls them."""

import re
import sys
from collections.abc import Callable, Iterator
from functools import partial

from firstbad.errors import Untestable
from firstbad.replay.toolchains.actions import conda, dotnet, go, java, node, programs, python, rust
from firstbad.replay.toolchains.ci_versions import USUAL_IMAGE, image_series
from firstbad.replay.toolchains.private_python import private_python
from firstbad.replay.toolchains.setup_step import Provided, SetupStep
from firstbad.replay.toolchains.tools import Tool, differs_from_ci, find, find_any, find_installed
from firstbad.replay.toolchains.versions import ANY, dotted
from firstbad.report.messages.toolchains import ToolNote

Provide = Callable[[SetupStep], Provided]
_COMMAND_START = r"(?:^|[;&|(`{!]|\b(?:then|do|else|if|elif|while|until|time|xargs|exec)\s)\s*(?:\w+=\S*\s+)*"
_INSTALLERS = r"\b(pip3?|uv|poetry|pdm|pipenv)\s+(install|sync|pip)\b"
_MAY_INSTALL = r"(?i)install|\b(?:sync|make|setup|bootstrap|venv|pip3?)\b"
_PICK_PYTHON = {python.setup_python, python.setup_pdm}
BRING_PYTHON = {*_PICK_PYTHON, python.setup_uv}
_PICK_RUST: set[Provide] = {rust.setup_rust, rust.setup_rust_strictly}
_PYTHON: tuple[str, ...] = ("python", "python3", "pip", "pip3")
_NODE = ("node", "npm", "npx", "corepack")
_JAVA = ("java", "javac", "jar", "keytool")
_RUST = ("cargo", "rustc", "rustup")
_CMAKE = partial(programs.setup_program, "cmake")
# The program, the commands that need it, and its source.
_PROGRAMS: tuple[tuple[str, str, Provide], ...] = (
    ("yarn", "yarn", node.runners_yarn),
    *((name, name, node.bazelisk) for name in ("bazel", "bazelisk")),
    ("conda", "conda", conda.runners_conda),
    ("dotnet", "dotnet", dotnet.setup_dotnet),
    ("mvn", "mvn", java.setup_maven),
    ("gradle", "gradle", lambda step: java.setup_gradle(step.with_inputs({"gradle-version": "*"}))),
    *((name, name, partial(programs.setup_program, name)) for name in ("pipx", "jq")),
    *((name, name, _CMAKE) for name in ("cmake", "ctest", "cpack")),
)
# A toolchain, its programs, what else needs it, and the stand-in that a job may set it up with.
_VERSIONED: tuple[tuple[Tool, tuple[str, ...], tuple[str, ...], Provide], ...] = (
    (node.NODE, _NODE, ("yarn",), node.setup_node),
    (go.GO, ("go", "gofmt"), (), go.setup_go),
    (java.JAVA, _JAVA, ("mvn", "gradle", r"\./mvnw", r"\./gradlew"), java.setup_java),
)
TOOLCHAIN_PROGRAMS = frozenset(
    (*_PYTHON, *_RUST, *(name for row in _VERSIONED for name in row[1]), *(row[0] for row in _PROGRAMS))
)


def calls(script: str, program: str) -> str | None:
    """The first use, as a command, of a program that matches this pattern."""
    lines = (line.strip() for line in script.splitlines())
    uses = (re.search(rf"{_COMMAND_START}({program})(?![\w.=-])", line) for line in lines if line[:1] != "#")
    return next((use[1] for use in uses if use), None)


def only_picks_python(script: str, set_up: set[Provide]) -> bool:
    """The job picks a version and calls it, with nothing that could install a package."""
    picks = set_up & BRING_PYTHON == {python.setup_python}
    return picks and bool(calls(script, "python3?")) and not re.search(_MAY_INSTALL, script)


def needed_before_set_up(called: frozenset[str]) -> set[Provide]:
    """The stand-ins of programs that were called while missing. The runner has those from the start."""
    needed = {provide for _, names, _, provide in _VERSIONED if called.intersection(names)}
    return needed | (_PICK_RUST if called.intersection(_RUST) else set())


def add_preinstalled(step: SetupStep, script: str, set_up: set[Provide]) -> SetupStep:
    """`set_up` holds the stand-ins of the job's own steps."""
    for provide in dict.fromkeys(each for each in _needed(step, script, set_up) if each not in set_up):
        try:
            step = step.after(provide(step))
        except Untestable as reason:  # The step that needs it may yet install it, or never run.
            if step.shared.ci.required:
                raise
            step.report(ToolNote.WITHOUT_TOOL.format(reason))
    return step


def in_other_version(step: SetupStep, script: str, set_up: set[Provide]) -> list[str]:
    """Programs that this machine has in another version than CI, and that the job may never call."""
    if sys.platform != "linux":
        return []
    unused = [] if set_up & BRING_PYTHON or _calls_any(script, _PYTHON) else [(python.PYTHON, _PYTHON)]
    for tool, names, users, provide in _VERSIONED:
        if provide not in set_up and not _calls_any(script, names + users):
            unused.append((tool, names))
    present = ((tool, names) for tool, names in unused if any(map(step.which, names)))
    return [name for tool, names in present if differs_from_ci(step, tool) for name in names]


def _needed(step: SetupStep, script: str, set_up: set[Provide]) -> Iterator[Provide]:
    # Python and Node are made private even when no step names them: a Makefile may install into them.
    hidden = in_other_version(step, script, set_up)
    if "python" not in hidden and (_calls_any(script, _PYTHON) or any(map(step.which, _PYTHON[:2]))):
        yield partial(_python, script, set_up)
    for tool, names, users, provide in _VERSIONED:
        lacks = not step.which(names[1]) and not (tool is node.NODE and find_installed(step, tool))
        if (
            provide not in set_up
            and _calls_any(script, names + users)
            and (lacks or differs_from_ci(step, tool))
        ):
            yield provide
        elif tool is node.NODE and "node" not in hidden and (found := find_installed(step, tool)):
            if provide not in set_up:
                step.shared.picked["node", ANY] = found.version
            yield partial(node.private_node, node=found)
    if _calls_any(script, _RUST) and not set_up & _PICK_RUST:
        yield rust.default_rust
    if re.search(r"\$\{?CONDA\b", script) and "CONDA" not in step.env:
        yield conda.runners_conda
    yield from (
        provide for name, users, provide in _PROGRAMS if calls(script, users) and not step.which(name)
    )


def _python(script: str, set_up: set[Provide], step: SetupStep) -> Provided:
    # A job that brings no Python relies on the machine's packages. On a laptop, only if it installs none.
    inherits = not set_up & BRING_PYTHON and (step.shared.on_runner or not re.search(_INSTALLERS, script))
    inherits = inherits or only_picks_python(script, set_up)
    base = (find_any if set_up & _PICK_PYTHON else find)(step, python.PYTHON)
    if not set_up & _PICK_PYTHON:
        step.shared.picked["python", ANY] = base.version
    ci, usual = step.shared.ci, image_series(USUAL_IMAGE, "python")
    is_guess = not (ci.image or ci.logged.toolchains or ci.required or step.shared.on_runner)
    is_used = not set_up & BRING_PYTHON and _calls_any(script, _PYTHON)
    if is_guess and is_used and usual and not usual.contains(base.version):
        step.report(ToolNote.MACHINE_PYTHON.format(dotted(base.version), USUAL_IMAGE, usual.text))
    return Provided(private_python(step, base, inherits).path)


def _calls_any(script: str, names: tuple[str, ...]) -> bool:
    return bool(calls(script, "|".join(names)))
