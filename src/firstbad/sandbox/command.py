"""The executor for `firstbad run -- COMMAND`."""

import re
import shlex
import shutil
import subprocess
from collections.abc import Callable, Sequence

from firstbad.ecosystems.installs import installs_outside
from firstbad.errors import Unsupported
from firstbad.git.scratch import ALL_EXTRAS
from firstbad.model import Failure
from firstbad.report.messages import runs as messages
from firstbad.report.reasons import sandbox as reasons
from firstbad.request import CommandCheck
from firstbad.sandbox.environment import with_tree_environment
from firstbad.sandbox.interfaces import Exit, Install, Launch, Run
from firstbad.sandbox.shell import portable_line, scripts_of, shell_argv, words_of

USE_ENVIRONMENT = 'for bin in venv/bin .venv/bin; do [ ! -d "$bin" ] || PATH="$PWD/$bin:$PATH"; done'


class CommandExecutor:
    files = ()
    max_jobs = None

    def __init__(self, check: CommandCheck, setup: str | None, at_bad: Callable[[str], str | None]) -> None:
        """`at_bad` reads a file of the bad commit."""
        self._words = check.words
        self.command = check.line
        self.setup_text = setup or ""
        self.install_inputs = [word.removeprefix("./") for word in words_of(self.setup_text)]
        self._scripts = [path for path in scripts_of(self.command) if at_bad(path) is not None]
        called = (at_bad(path) or "" for path in scripts_of(self.setup_text))
        self.installs_apart = not installs_outside("\n".join([self.setup_text, *called]))

    def earlier_checks(self, failure: Failure) -> tuple[str, ...]:
        return ()

    def action_commits(self) -> dict[str, str]:
        return {}

    def toolchain_in_place_of(self, name: str, older: str) -> str:
        if not (program := shutil.which("python3" if name == "python" else name)):
            return ""
        said = subprocess.run([program, "--version"], capture_output=True, text=True, check=False).stdout
        return next(iter(re.findall(r"\d+(?:\.\d+)+", said)), "")

    def extras(self, sha: str) -> frozenset[str]:
        return ALL_EXTRAS

    def notes(self, proved: bool) -> Sequence[str]:
        return ()

    def refusal(self) -> Unsupported | None:
        return None

    def lacks(self, code: Callable[[], str]) -> Unsupported | None:
        return None

    def plan(self) -> Sequence[str]:
        return messages.plan(self.setup_text, self.command)

    def script(self, judge: str = "") -> str:
        test = portable_line(self.command) if len(self._words) == 1 else self.command
        test = f"{judge} {shlex.quote(self.command)}" if judge else test
        guards = (f"[ -e {shlex.quote(path)} ] || exit 125" for path in self._scripts)
        return "\n".join([*guards, USE_ENVIRONMENT, test])

    def install(self, run: Run) -> Install:
        if self.setup_text:
            run.note(f"$ {self.setup_text}")
            ended = run.execute(shell_argv(self.setup_text), env=with_tree_environment(run.env, run.tree))
            if ended.code != 0:
                raise reasons.set_up_failed(ended.code)
        return Install()

    def test(self, run: Run, install: Install, prepare: Callable[[Launch], Launch]) -> Exit:
        for path in self._scripts:
            # An interpreter would report that as an ordinary failure.
            if not (run.tree / path).exists():
                raise reasons.script_missing(path, run.sha)
        launch = prepare(Launch(self.command, with_tree_environment(run.env, run.tree), run.tree))
        run.note(f"$ {launch.script}")
        as_given = len(self._words) > 1 and launch.script == self.command
        return run.execute(
            self._words if as_given else shell_argv(launch.script), cwd=launch.cwd, env=launch.env
        )
