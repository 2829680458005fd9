"""`go test`: plain, with `-v` and with `-json`."""

import json
import re
from collections.abc import Iterator, Sequence

from firstbad.frameworks.report import Report
from firstbad.model import TestState

_STATES = {"PASS": TestState.PASSED, "FAIL": TestState.FAILED, "SKIP": TestState.NOT_RUN}
# Not anchored: a test may print something that does not end its line.
_RESULT = re.compile(r"--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$")
_RUNNING = re.compile(r"=== (?:RUN|CONT|NAME) +(\S+)")
_PACKAGE = re.compile(r"(ok|FAIL)\s+(\S{1,300})\s+([\d.]+s|\(cached\)|\[(?:build|setup) failed\])")


def read(lines: Sequence[str]) -> Report:
    report = Report("go")
    results: list[tuple[str, TestState]] = []
    said: dict[str, list[str]] = {}
    compiler: list[str] = []
    current = ""
    for line in _without_json(lines):
        if result := _RESULT.search(line):
            current = result[2]
            results.append((current, _STATES[result[1]]))
        elif running := _RUNNING.match(line):
            current = running[1]
        elif package := _PACKAGE.match(line):
            if package[3].startswith("["):
                report.fail(package[2]).extend(compiler[-40:])
            elif package[1] == "ok" and not results and "[no tests to run]" not in line:
                report.unfailed.add(package[2])
            _close(report, package[2], results, said)
            results, said, current = [], {}, ""
        elif line.startswith("?") and line.endswith("[no test files]"):
            report.clean.update(line.split()[1:2])
        elif line not in ("FAIL", "PASS") and not line.startswith("=== "):
            (said.setdefault(current, []) if current else compiler).append(line)
    return report


def _close(
    report: Report, package: str, results: list[tuple[str, TestState]], said: dict[str, list[str]]
) -> None:
    for name, state in results:
        report.add(f"{package}::{name}", state)
        if state is TestState.FAILED:
            report.fail(f"{package}::{name}").extend(said.pop(name, ()))
            parent = name.rpartition("/")[0]
            report.groups.update(
                f"{package}::{outer}" for outer in (parent, name.partition("/")[0]) if parent
            )
        else:  # Only `-v` prints these, and then it prints every subtest.
            report.listed.add(package)


def _without_json(lines: Sequence[str]) -> Iterator[str]:
    """Events of different packages interleave, so hold each package's output until it ends."""
    held: dict[str, list[str]] = {}
    for line in lines:
        try:
            event = json.loads(line) if line.startswith('{"') and '"Action":' in line else None
        except (ValueError, RecursionError):
            continue
        if not isinstance(event, dict):
            yield line
        elif "Package" not in event:
            yield str(event.get("Output", "")).rstrip()
        elif "Output" in event:
            held.setdefault(str(event["Package"]), []).append(str(event["Output"]))
        elif "Test" not in event and event.get("Action") in ("pass", "fail", "skip"):
            yield from "".join(held.pop(str(event["Package"]), ())).splitlines()
