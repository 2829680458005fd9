import platform

import pytest

from firstbad.replay.toolchains import Toolchains, tools
from tests.support.bench import a_request, bench


class Job:
    """The steps of one install."""

    def __init__(self, toolchains, run, scripts, files, uses):
        self.toolchains, self.run = toolchains, run
        for name, text in files.items():
            (run.tree / name).parent.mkdir(parents=True, exist_ok=True)
            (run.tree / name).write_text(text)
        self.env = toolchains.new_machine(run, scripts, uses)

    def uses(self, action, exact=(), **inputs):
        given = {name.replace("_", "-"): value for name, value in inputs.items()} | dict(exact)
        provided = self.toolchains.provide(self.run, action, given, self.env, self.run.tree)
        self.env = provided.over(self.env)
        return provided.outputs

    def attempt(self, script):
        return self.run.execute(["bash", "-ec", script], env=self.env)

    def sh(self, script):
        ended = self.attempt(script)
        assert ended.code == 0, ended.output
        return ended.output.strip()


@pytest.fixture
def new_job(tmp_path):
    """Each call is another commit's install in the same search."""
    searches = {}
    with bench(tmp_path) as new_run:

        def make(*scripts, files=None, uses=(), **request):
            toolchains = searches.setdefault(repr(request), Toolchains(a_request(**request)))
            return Job(toolchains, new_run(), scripts, files or {}, uses)

        yield make


@pytest.fixture
def tool_cache(tmp_path, monkeypatch):
    """Adds programs that only say their version to the runner's tool cache. conda-forge has nothing."""
    machine = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
    monkeypatch.setenv("RUNNER_TOOL_CACHE", str(tmp_path / "hosted"))
    monkeypatch.setattr(tools, "install_packages", lambda *_: None)

    def add(tool, program, says, *versions):
        for version in versions:
            path = tmp_path / f"hosted/{tool}/{version}/{machine}/bin/{program}"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"#!/bin/sh\necho {says.format(version=version, home=path.parent.parent)}\n")
            path.chmod(0o755)

    add("go", "go", "go version go{version}", "1.5.9", "1.5.10", "1.6.1")
    return add


@pytest.fixture
def bare_machine():
    """Unlike the other replay tests, these need the machine's own programs."""
