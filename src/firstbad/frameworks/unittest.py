"""The output of unittest's text runner, which Django's test command shares."""

import re
from collections.abc import Sequence

from firstbad.frameworks.report import EVERYWHERE, Report
from firstbad.model import TestState

_NAMED = r"([\w.]+) \(([\w.]+)\)"
_FAILURE = re.compile(rf"(?:FAIL|ERROR|UNEXPECTED SUCCESS)(?: \[[\d.]+s\])?: {_NAMED}")
_STARTED = re.compile(rf"{_NAMED}(?: \.\.\.|$)")
_RAN = re.compile(r"Ran [1-9]\d* tests? in [\d.]+s")
_NOT_LOADED = ("unittest.loader._FailedTest", "unittest.loader.ModuleImportFailure")
_FIXTURES = ("setUpClass", "tearDownClass", "setUpModule", "tearDownModule")


def read(lines: Sequence[str]) -> Report:
    report = Report("unittest")
    detail: list[str] = []
    running = previous = ""
    verdicts = []
    for line in lines:
        if previous.startswith("=====") and (failure := _FAILURE.match(line)):
            detail = report.fail(_id(*failure.groups()))
        elif line and _RAN.fullmatch(previous):
            verdicts.append(line)
            detail = []
        elif not line.startswith(("=====", "-----")) and not _RAN.fullmatch(line):
            detail.append(line)
            if started := _STARTED.match(line):
                running = _id(*started.groups())
            if running and (state := _ending(line)):
                report.add(running, state)
                running = ""
        previous = line or previous
    if (
        verdicts
        and not report.states
        and all(re.fullmatch(r"OK( \(skipped=\d+\))?", one) for one in verdicts)
    ):
        (report.clean if set(verdicts) == {"OK"} else report.unfailed).add(EVERYWHERE)
    return report


def _ending(line: str) -> TestState | None:
    word = line.rpartition(" ... ")[2]
    if word == "ok":
        return TestState.PASSED
    if word in ("FAIL", "ERROR", "expected failure", "unexpected success") or word.startswith("skipped "):
        return TestState.NOT_RUN  # A failure gets its own heading further down.
    return None


def _id(name: str, owner: str) -> str:
    if owner.startswith(_NOT_LOADED):
        return name
    # Python 3.11 began to repeat the method's name inside the brackets.
    return owner if name in _FIXTURES or owner.endswith(f".{name}") else f"{owner}.{name}"
