"""The artifacts of one run: built from its own commit, and never taken from GitHub."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

from firstbad.errors import Untestable
from firstbad.replay import transfer
from firstbad.sandbox.interfaces import Run
from firstbad.workflow.steps.artifacts import is_wanted, upload_name


class Artifacts:
    def __init__(self, run: Run) -> None:
        self._folder = run.state / "artifacts"
        self._kept: dict[str, Path] = {}
        self._folder.mkdir()
        run.share(self._folder)

    def adopt(self, folders: Mapping[str, Path]) -> None:
        self._kept.update(folders)

    def upload(self, run: Run, inputs: Mapping[str, str], workspace: Path, env: Mapping[str, str]) -> None:
        lines = (line.strip() for line in inputs.get("path", "").splitlines())
        patterns = [line for line in lines if line and not line.startswith("#")]
        name = upload_name(inputs)
        folder = self._kept.get(name) or self._folder / os.urandom(4).hex()
        hidden = inputs.get("include-hidden-files", "").lower()
        _transfer(run, env, "upload", str(folder), str(workspace), hidden, *patterns)
        if folder.exists():
            self._kept[name] = folder

    def download(self, run: Run, inputs: Mapping[str, str], workspace: Path, env: Mapping[str, str]) -> Path:
        path = inputs.get("path", "")
        destination = Path(env["HOME"], path[2:]) if path.startswith("~") else workspace / path
        found = {name: folder for name, folder in self._kept.items() if is_wanted(name, inputs)}
        if inputs.get("name") and not found:
            raise Untestable(f"no job built the artifact `{inputs['name']}`")
        together = inputs.get("name") or inputs.get("merge-multiple", "").lower() == "true"
        for name, folder in found.items():
            _transfer(run, env, "download", str(folder), str(destination if together else destination / name))
        return destination


def _transfer(run: Run, env: Mapping[str, str], *words: str) -> None:
    ended = run.execute(
        [sys.executable, "-IS", transfer.__file__, *words], env={**run.env, "HOME": env.get("HOME", "")}
    )
    if ended.code != 0:
        raise Untestable(f"an artifact's {words[0]} failed: {ended.output.strip()[-200:]}")
