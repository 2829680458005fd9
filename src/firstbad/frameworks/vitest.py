"""Vitest's default, dot and verbose reporters."""

import re
from collections.abc import Sequence

from firstbad.frameworks.ids import NESTING
from firstbad.frameworks.jest import file_after_label
from firstbad.frameworks.report import Report
from firstbad.model import TestState

_MARKS = {"✓": TestState.PASSED, "×": TestState.FAILED, "↓": TestState.NOT_RUN, "□": TestState.NOT_RUN}
_SUBJECT = re.compile(r" {0,2}(?:\|[^|]{1,100}\| )?([^>]+?\.[cm]?[jt]sx?)(?::\d+:\d+)?(?= > | \[ | +\(\d|$)")
_NOTES = re.compile(r"(?: \d+ms)?(?: \((?:retry|repeat) x\d+\))?(?: \d+ MB heap used)?$")
_ALL_PASSED = re.compile(r" +\(\d+ tests?\)")


def read(lines: Sequence[str]) -> Report:
    report = Report("vitest")
    detail: list[str] = []
    for line in lines:
        if line.startswith("⎯"):
            detail = []
        elif line.startswith(" FAIL  ") and (subject := _SUBJECT.match(line, 7)):
            file, rest = file_after_label(subject[1]), line[subject.end() :]
            if rest.startswith(NESTING):
                detail = report.fail(f"{file}::{rest.removeprefix(NESTING)}")
            elif rest.startswith(" [ "):
                detail = report.fail(file)
        elif line[:1] == " " and line[1:2] in _MARKS and (subject := _SUBJECT.match(line, 3)):
            _listed(report, file_after_label(subject[1]), line[subject.end() :], _MARKS[line[1]])
        else:
            detail.append(line)
    return report


def _listed(report: Report, file: str, rest: str, state: TestState) -> None:
    if rest.startswith(NESTING):
        report.add(f"{file}::{_NOTES.sub('', rest.removeprefix(NESTING), 1)}", state)
    elif state is TestState.PASSED and _ALL_PASSED.match(rest):
        report.clean.add(file)
