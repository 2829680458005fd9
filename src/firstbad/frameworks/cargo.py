"""`cargo test`, plain and quiet."""

import re
from collections.abc import Sequence

from firstbad.frameworks.report import Report
from firstbad.model import TestState

_BINARY = re.compile(r" +Running .*[/\\](\w{1,100})-[0-9a-f]{16}(?:\.exe)?[)`]?")
_STARTED = re.compile(r"test (\S.*?) \.\.\.(?: |$)")
_QUIET_FAILURE = re.compile(r"(\S.*) --- FAILED")
_OUTPUT = re.compile(r"---- (.+) stdout ----")
# A documentation test's line number changes from commit to commit.
_NOTES = re.compile(r" \(line \d+\)| - (?:should panic|compile fail|compile)$")
_STATES = {"ok": TestState.PASSED, "FAILED": TestState.FAILED, "ignored": TestState.NOT_RUN}


def read(lines: Sequence[str]) -> Report:
    report = Report("cargo")
    crate = running = ""
    in_binary = in_list = False
    detail: list[str] = []
    for line in lines:
        if binary := _BINARY.match(line):
            crate = binary[1]
        elif re.fullmatch(r"running \d+ tests?", line):
            in_binary, running = True, ""
        elif line.startswith("test result: "):
            crate, in_binary, in_list, detail = "", False, False, []
        elif not in_binary:
            continue
        elif line in ("failures:", "successes:"):
            in_list, detail = line == "failures:", []
        elif output := _OUTPUT.fullmatch(line):
            in_list, detail = False, report.details.setdefault(_id(crate, output[1]), [])
        elif (in_list and line.startswith("    ")) or _QUIET_FAILURE.fullmatch(line):
            report.fail(_id(crate, line.strip().removesuffix(" --- FAILED")))
        else:
            detail.append(line)
            running = _progress(report, crate, running, line)
    return report


def _progress(report: Report, crate: str, running: str, line: str) -> str:
    """With `--nocapture`, a test's own output stands between its name and its result."""
    if started := _STARTED.match(line):
        running, line = _id(crate, started[1]), line[started.end() :]
    state = _STATES.get(line.partition(",")[0])
    if running and state:
        report.add(running, state)
        return ""
    return running


def _id(crate: str, name: str) -> str:
    bare = _NOTES.sub("", name)
    return bare if " (line " in name or not crate else f"{crate} {bare}"
