"""Jest's default and verbose reporters."""

import re
from collections.abc import Sequence

from firstbad.frameworks.ids import MAX_DEPTH, NESTING
from firstbad.frameworks.lines import indent, slashed
from firstbad.frameworks.report import Report
from firstbad.model import TestState

_FILE = re.compile(r" ?(PASS|FAIL) {1,3}(\S.*?\.[cm]?[jt]sx?)(?: \([\d.]+ m?s[^()]*\)| \(\d+ MB[^()]*\))?")
_MARKS = {
    "✓": TestState.PASSED,
    "√": TestState.PASSED,
    "✕": TestState.FAILED,
    "×": TestState.FAILED,
    "○": TestState.NOT_RUN,
    "✎": TestState.NOT_RUN,
}
_DURATION = re.compile(r" \([\d.]+ ?m?s\)$")
_NOT_TESTS = ("Console", "Cannot log after tests are done", "process.exit called with", "Validation ")


def read(lines: Sequence[str]) -> Report:
    report = Report("jest")
    file, failing, listing = "", False, False
    suites: list[str] = []
    detail: list[str] = []
    quiet_files: set[str] = set()
    for line in lines:
        if heading := _FILE.fullmatch(line):
            file, failing = file_after_label(heading[2]), heading[1] == "FAIL"
            listing, suites, detail = True, [], []
            if not failing:
                quiet_files.add(file)
        elif line.startswith("Tests: "):
            vouched = report.unfailed if "skipped" in line or "todo" in line else report.clean
            vouched.update(quiet_files - report.listed)
            file, detail, quiet_files = "", [], set()
        elif file and line.startswith("  ● "):
            listing = False
            detail = _failure(report, file, line[4:]) if failing else []
        elif file and listing and line.startswith("  "):
            _listed(report, file, suites, line)
        else:
            listing = False
            detail.append(line)
    return report


def file_after_label(text: str) -> str:
    """A project's name may stand before the path."""
    label, _, rest = text.partition("  " if "  " in text else " ")
    in_path = "/" in label and not label.startswith("@")
    return slashed(text if in_path or not rest else rest.strip())


def _failure(report: Report, file: str, title: str) -> list[str]:
    if title.startswith(_NOT_TESTS):
        return []
    if title == "Test suite failed to run":
        return report.fail(file)
    return report.fail(f"{file}::{title.replace(' › ', NESTING)}")


def _listed(report: Report, file: str, suites: list[str], line: str) -> None:
    del suites[min(indent(line) // 2 - 1, MAX_DEPTH) :]
    mark, _, title = line.strip().partition(" ")
    if mark not in _MARKS:
        suites.append(line.strip())
        return
    if _MARKS[mark] is TestState.NOT_RUN:
        title = title.partition(" ")[2]  # After "skipped" or "todo".
    report.add(f"{file}::{NESTING.join((*suites, _DURATION.sub('', title)))}", _MARKS[mark])
    report.listed.add(file)
