"""A command that runs with another Python or Node than this machine's."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from firstbad.replay.toolchains.catalog import stand_in_for
from firstbad.replay.toolchains.setup_step import Provided, SetupStep, SharedSetup
from firstbad.request import CommandCheck, Request
from firstbad.sandbox.command import CommandExecutor
from firstbad.sandbox.interfaces import Exit, Install, Launch, Run


class CommandWithToolchains(CommandExecutor):
    def __init__(self, request: Request, at_bad: Callable[[str], str | None]) -> None:
        assert isinstance(request.check, CommandCheck)
        super().__init__(request.check, request.options.setup, at_bad)
        self._versions: Mapping[str, str] = request.toolchains
        self._shared = SharedSetup(request.on_runner)

    def install(self, run: Run) -> Install:
        provided = Provided()
        for name, version in self._versions.items():
            stand_in = stand_in_for(f"actions/setup-{name}")
            assert stand_in
            step = SetupStep(self._shared, run, run.env, run.tree, {f"{name}-version": version})
            provided = provided.then(stand_in.provide(step))
        if python := provided.outputs.get("python-path"):  # uv would prefer one of its own.
            provided = provided.then(Provided(env={"UV_PYTHON_PREFERENCE": "only-system", "PYTHON": python}))
        run.env = provided.over({name: value for name, value in run.env.items() if name != "VIRTUAL_ENV"})
        return replace(super().install(run), memo=provided)

    def test(self, run: Run, install: Install, prepare: Callable[[Launch], Launch]) -> Exit:
        run.env = install.memo.over({name: value for name, value in run.env.items() if name != "VIRTUAL_ENV"})
        return super().test(run, install, prepare)
