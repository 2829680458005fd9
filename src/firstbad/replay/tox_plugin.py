"""Copied to where a replayed tox finds it, to leave out the commands that upload coverage.

tox looks in its own environment before PATH. This runs on the job's Python, which may be an old one.
"""

import importlib
import os

UPLOADERS = (
    "codecov",
    "codecovcli",
    "coveralls",
    "goveralls",
    "codacy",
    "python-codacy-coverage",
    "smokeshow",
)


def tox_before_run_commands(tox_env: object) -> None:
    for key in ("commands_pre", "commands", "commands_post"):
        commands = vars(tox_env)["conf"][key]
        commands[:] = [command for command in commands if not _uploads(command.args)]


def _uploads(words: "list[str]") -> bool:
    return os.path.basename(words[2] if words[1:2] == ["-m"] and words[2:] else words[0]) in UPLOADERS


if __name__ == "_firstbad_tox":  # tox 3 has no such hook.
    importlib.import_module("pluggy").HookimplMarker("tox")(optionalhook=True)(tox_before_run_commands)
