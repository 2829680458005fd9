"""Gives a replayed job the new machine and the tools that its steps expect."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from firstbad.errors import Unsupported, Untestable
from firstbad.replay.toolchains import go, java, node, python, rust
from firstbad.replay.toolchains.catalog import stand_in_for
from firstbad.replay.toolchains.private_home import expire_built_wheels, make_home
from firstbad.replay.toolchains.private_python import private_python
from firstbad.replay.toolchains.programs import setup_program
from firstbad.replay.toolchains.setup_step import Provided, Search, Step
from firstbad.replay.toolchains.sudo import calls, changes_machine, provide_sudo
from firstbad.replay.toolchains.tools import find, find_here
from firstbad.request import Request
from firstbad.sandbox.interfaces import Run

_HOME = "home"
_INHERITS = "inherits-packages"
# Work that an install repeats at every commit, and that no test needs.
_HASTE = {
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    "npm_config_audit": "false",
    "npm_config_update_notifier": "false",
}
_INSTALLERS = r"\b(pip3?|uv|poetry|pdm|pipenv)\s+(install|sync|pip)\b"
_MAY_INSTALL = r"(?i)install|\b(?:sync|make|setup|bootstrap|venv|pip3?)\b"
_NODE_PROGRAMS = "node|npm|npx|corepack|yarn"
# What a hosted runner has with no set-up step: the program, the commands that need it, and its source.
_PREINSTALLED: tuple[tuple[str, str, Callable[[Step], Provided]], ...] = (
    ("yarn", "yarn", lambda step: node.npm_program(step, "yarn", "1", "yarn")),
    ("go", "go|gofmt", go.setup_go),
    ("javac", r"java|javac|mvn|gradle|\./mvnw|\./gradlew", java.setup_java),
    ("mvn", "mvn", java.setup_maven),
    ("gradle", "gradle", lambda step: java.setup_gradle(step.asking({"gradle-version": "*"}))),
    ("pipx", "pipx", partial(setup_program, "pipx")),
    ("cmake", "cmake", partial(setup_program, "cmake")),
    ("jq", "jq", partial(setup_program, "jq")),
)


class Toolchains:
    """One for a whole search; its runs may overlap."""

    def __init__(self, request: Request) -> None:
        self._search = Search(request.on_runner)
        self._may_change_machine = request.on_runner or request.options.allow_sudo
        # Compiling on first import instead would disturb a measurement.
        haste = _HASTE if request.options.measures else _HASTE | {"PIP_COMPILE": "0"}
        self._defaults = {**haste, **request.options.env}
        self._unprivileged = request.run_as is not None

    def notes(self) -> list[str]:
        """Where the tools differed from those that the job asks for."""
        return list(self._search.notes)

    def check_script(self, script: str, step: str) -> None:
        if not self._may_change_machine and not self._unprivileged and (use := changes_machine(script)):
            raise Unsupported(
                f"The step `{step}` runs `{use}`, which would change this machine.",
                "Pass `--allow-sudo` to let it, or give the test itself: `firstbad run -- COMMAND`.",
            )

    def new_machine(self, run: Run, scripts: Sequence[str] = (), uses: Sequence[str] = ()) -> dict[str, str]:
        """The environment in which a job starts. `scripts` and `uses` are those of its steps."""
        text = "\n".join(scripts)
        home = run.state / _HOME
        home.mkdir()
        step = Step(self._search, run, run.env, run.tree)
        env = (
            self._defaults
            | make_home(step, home)
            | rust.private_rustup(step, home, bool(calls(text, "rustup")))
        )
        run.share(home)
        expire_built_wheels(run.tree)
        step = Step(self._search, run, env, run.tree)
        step = step.after(provide_sudo(step, self._may_change_machine))
        set_up = {stand_in.provide for name in uses if (stand_in := stand_in_for(name))}
        if set_up & {rust.setup_rust, rust.setup_rust_strictly}:
            set_up.add(rust.default_rust)
        # A job that brings no Python relies on the machine's. On a laptop, only if it installs nothing.
        own_python = set_up & {python.setup_python, python.setup_uv, python.setup_pdm}
        inherits = not own_python and (self._search.on_runner or not re.search(_INSTALLERS, text))
        # So does one that picks a version and then calls it, with nothing that could install a package.
        if (
            own_python == {python.setup_python}
            and calls(text, "python3?")
            and not re.search(_MAY_INSTALL, text)
        ):
            inherits = True
            (run.state / _INHERITS).touch()
        for provide in self._preinstalled(step, text, inherits):
            if provide not in set_up:
                try:
                    step = step.after(provide(step))
                except Untestable as reason:  # The step that needs it may yet install it, or never run.
                    run.note(f"Going on without a tool: {reason}")
        return dict(step.env)

    def _preinstalled(self, step: Step, text: str, inherits: bool) -> list[Callable[[Step], Provided]]:
        needed: list[Callable[[Step], Provided]] = []
        # Python and Node are made private even when no step names them: a Makefile may install into them.
        if calls(text, "python3?|pip3?") or step.which("python3") or step.which("python"):
            needed.append(
                lambda step: Provided(private_python(step, find(step, python.PYTHON), inherits).path)
            )
        if find_here(step, node.NODE):
            needed.append(lambda step: Provided(node.setup_node(step).path))
        elif calls(text, _NODE_PROGRAMS):
            needed.append(node.setup_node)
        if calls(text, "cargo|rustc|rustup"):
            needed.append(rust.default_rust)
        return needed + [
            provide
            for program, users, provide in _PREINSTALLED
            if calls(text, users) and not step.which(program)
        ]

    def provide(
        self, run: Run, uses: str, inputs: Mapping[str, str], env: Mapping[str, str], workspace: Path
    ) -> Provided:
        stand_in = stand_in_for(uses)
        if stand_in is None:
            raise Unsupported(
                f"firstbad has no stand-in for `{uses}`.", "Install what it provides in `setup`."
            )
        given = {name.lower(): value for name, value in inputs.items()}
        in_container = not (run.state / _HOME).exists()  # Only a job container goes without `new_machine`.
        ref = uses.strip().partition("@")[2]
        inherits = (run.state / _INHERITS).exists() and not given.get("pip-install")
        return stand_in.provide(Step(self._search, run, env, workspace, given, ref, in_container, inherits))
