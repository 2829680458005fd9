"""Installs a package of the runner's own Python when a job that sets up no Python fails for the lack of it."""

import contextlib
import os
import re
from pathlib import Path

from firstbad.replay.toolchains.private_python import package_folder
from firstbad.replay.toolchains.setup_step import SetupStep
from firstbad.report.messages.toolchains import ToolNote
from firstbad.sandbox.interfaces import RunAgain

_NAMED_ALIKE = ("certifi", "cryptography", "jinja2", "jsonschema", "packaging", "pexpect", "requests", "six")
PACKAGES = {name: name for name in _NAMED_ALIKE} | {
    "yaml": "PyYAML",
    "setuptools": "setuptools",
}  # By module.
_NO_MODULE = re.compile(r"No module named '(\w+)'")
_MISSED = "missed-modules"
# Notes an import that has failed, since the program may hide that error. A `.pth` file runs it.
_RECORDER = """\
import os, sys
class Recorder:
    @staticmethod
    def find_spec(name, *_, **__):
        if name in {names!a} and os.access({folder!a}, os.W_OK):
            open(os.path.join({folder!a}, name), "w").close()
sys.meta_path.append(Recorder)
"""


class RunnerPackages:
    """One for a whole search. `ci_log` is the failed step's output in CI."""

    def __init__(self, ci_log: str) -> None:
        self._known = PACKAGES.keys() - set(_NO_MODULE.findall(ci_log))
        self._wanted: set[str] = set()
        self._lacking: dict[Path, set[str]] = {}  # For each install.

    def prepare(self, step: SetupStep) -> None:
        """They go into the install's own Python, so that a virtual environment does not see them."""
        python, wanted = step.which("python3"), set(self._wanted)
        if not (python and Path(python).is_relative_to(step.run.state)):
            return
        self._lacking[step.run.state] = lacking = self._known - wanted
        if packages := package_folder(step, Path(python)):
            (folder := step.run.state / _MISSED).mkdir()
            step.run.share(folder)
            recorder = _RECORDER.format(names=sorted(lacking), folder=str(folder))
            with (packages / "z-firstbad.pth").open("x") as file:
                file.write(f"import sys; exec({recorder!a}, {{}})\n")
        if names := sorted(PACKAGES[module] for module in wanted):
            if step.execute(python, "-m", "pip", "install", "--quiet", *names).code == 0:
                step.report(ToolNote.FROM_PIP.format(", ".join(names)))
            else:
                step.go_without(", ".join(names))

    def after_failure(self, step: SetupStep, output: str) -> None:
        names = _NO_MODULE.findall(output)
        with contextlib.suppress(OSError):
            names += os.listdir(step.run.state / _MISSED)
        if missed := self._lacking.get(step.run.state, set()).intersection(names):
            self._wanted.update(missed)
            raise RunAgain
