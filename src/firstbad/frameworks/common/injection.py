"""The files and variables that reach a test runner, however deep in scripts it starts.

Test ids travel as JSON or as quoted words. They never become shell text.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import resources
from typing import NamedTuple

from firstbad.frameworks.common.ids import Case

FOLDER = "\0"  # In a variable's value: the folder that the injected files are written to.
MAX_NAMES = 200  # More than this would strain a command line.
RECORD_NARROWED = 'echo narrowed >"$folder/shim.record"'  # For a shim's body.

# A shim leaves PATH first, so that a version manager's own shim cannot find its way back to ours.
_SHIM_START = """#!/bin/sh
bin=${0%/*} rest=:$PATH:
folder=${bin%/*}
case $rest in *":$bin:"*) rest=${rest%%":$bin:"*}:${rest#*":$bin:"} ;; *) exit 127 ;; esac
rest=${rest#:}
PATH=${rest%:}
"""


class SelectedTest(NamedTuple):
    id: str
    case: Case
    files: tuple[str, ...]  # Where it may be in this tree; empty when that is unknown.
    moved: bool  # It is not where the bad end has it.


class Selection(NamedTuple):
    tests: Sequence[SelectedTest] = ()
    narrow: bool = False  # Run only these.
    root: str = ""  # The folder that their files are counted from.
    stop_early: bool = False  # The tests after the last of these need not run.

    def as_file(self, **more: object) -> dict[str, str]:
        cases = [{"id": test.id, **test.case._asdict(), "files": test.files} for test in self.tests]
        wanted = {"narrow": self.narrow, "stop_early": self.stop_early, "root": self.root, "cases": cases}
        return {"wanted.json": json.dumps(wanted | more)}


@dataclass(frozen=True)
class Injection:
    files: Mapping[str, str] = field(default_factory=dict)
    shims: Mapping[str, str] = field(default_factory=dict)  # Scripts that stand in for programs on PATH.
    variables: Mapping[str, str] = field(default_factory=dict)
    prepended: Mapping[str, str] = field(default_factory=dict)  # To lists of folders.
    appended: Mapping[str, str] = field(default_factory=dict)  # To lists of options.


def shims(body: str, *programs: str) -> dict[str, str]:
    """The body may change the arguments and variables with which the real program then starts."""
    return dict.fromkeys(programs, f'{_SHIM_START}{body}\nexec "${{0##*/}}" "$@"\n')


@cache
def hook(name: str) -> str:
    return (resources.files("firstbad.frameworks") / "hooks" / name).read_text(encoding="utf-8")
