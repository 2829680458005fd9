"""The executor for `firstbad run -- COMMAND`."""

import shlex
from collections.abc import Callable, Sequence

from firstbad.errors import Unsupported, Untestable
from firstbad.git.scratch import ALL_EXTRAS
from firstbad.model import short
from firstbad.request import CommandCheck
from firstbad.sandbox.environment import with_tree_environment
from firstbad.sandbox.interfaces import Exit, Install, Launch, Run
from firstbad.sandbox.shell import scripts_of, shell_argv, words_of


class CommandExecutor:
    files = ()
    max_jobs = None

    def __init__(self, check: CommandCheck, setup: str | None, in_bad_commit: Callable[[str], bool]) -> None:
        self._words = check.words
        self.command = check.line
        self.setup_text = setup or ""
        self.install_inputs = [word.removeprefix("./") for word in words_of(self.setup_text)]
        self._scripts = [path for path in scripts_of(self.command) if in_bad_commit(path)]

    def extras(self, sha: str) -> frozenset[str]:
        return ALL_EXTRAS

    def notes(self, proved: bool) -> Sequence[str]:
        return ()

    def refusal(self) -> Unsupported | None:
        return None

    def plan(self) -> Sequence[str]:
        test = self.command or "you judge each candidate"
        return [*([f"Set up: {self.setup_text}"] if self.setup_text else []), f"Test: {test}"]

    def script(self) -> str:
        lines = [f"{shlex.join(_portable(self.setup_text))} || exit 125"] if self.setup_text else []
        lines += [f"[ -e {shlex.quote(path)} ] || exit 125" for path in self._scripts]
        lines += ['for bin in venv/bin .venv/bin; do [ -d "$bin" ] && PATH="$PWD/$bin:$PATH"; done']
        return "\n".join(
            [*lines, shlex.join(_portable(self.command)) if len(self._words) == 1 else self.command]
        )

    def install(self, run: Run) -> Install:
        if self.setup_text:
            run.note(f"$ {self.setup_text}")
            ended = run.execute(shell_argv(self.setup_text), env=with_tree_environment(run.env, run.tree))
            if ended.code != 0:
                how = "ran out of time" if ended.timed_out else f"exited with {ended.code}"
                raise Untestable(f"set-up {how}")
        return Install()

    def test(self, run: Run, install: Install, prepare: Callable[[Launch], Launch]) -> Exit:
        for path in self._scripts:
            # An interpreter would report that as an ordinary failure.
            if not (run.tree / path).exists():
                raise Untestable(f"`{path}` does not exist at {short(run.sha)}")
        launch = prepare(Launch(self.command, with_tree_environment(run.env, run.tree), run.tree))
        run.note(f"$ {launch.script}")
        as_given = len(self._words) > 1 and launch.script == self.command
        return run.execute(
            self._words if as_given else shell_argv(launch.script), cwd=launch.cwd, env=launch.env
        )


def _portable(line: str) -> list[str]:
    shell, *rest = shell_argv(line)
    return ["bash" if "bash" in shell else "sh", *rest]
