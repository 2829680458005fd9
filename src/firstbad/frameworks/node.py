"""`node --test`, with its TAP and spec reporters. They name a test's file only when it fails."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from firstbad.frameworks.ids import MAX_DEPTH, NESTING, SCRIPTS
from firstbad.frameworks.lines import indent, slashed
from firstbad.frameworks.report import Report
from firstbad.model import TestState

_TAP = re.compile(r"(ok|not ok) \d+ - (.*?)( # (?:SKIP|TODO).*)?")
_SPEC = re.compile(r"([✔✖﹣⚠▶]) (.*) \([\d.]+ms\)( # .*)?")
_LOCATION = re.compile(r"(?:location: '|test at )(.+?):\d+:\d+'?")
_BOOKKEEPING = ("duration_ms:", "type:", "failureType:", "---", "...")
# TAP has absolute paths, which in a log of GitHub's start with its workspace.
_WORKSPACE = re.compile(r"(?:/github/workspace|.{0,200}?/(?:_?work|__w|a)/([^/]{1,100})/\1)/")


@dataclass
class _Result:
    names: tuple[str, ...]
    state: TestState
    file: str = ""
    detail: list[str] = field(default_factory=list)


def read(lines: Sequence[str]) -> Report:
    report = Report("node:test")
    if not any(line.startswith(("# duration_ms ", "ℹ duration_ms ")) for line in lines):
        return report  # Other tools write TAP and ticks too.
    results = [*_tap(lines), *_spec(lines)]
    failing = [result.names for result in results if result.state is TestState.FAILED]
    groups = {names[:end] for names in failing for end in range(1, len(names))}
    for result in results:
        test = _id(result)
        if result.state is TestState.NOT_RUN:  # With no file to tell them apart, a namesake may pass.
            report.doubted.add(test)
        if result.state is not TestState.FAILED:
            report.add(test, result.state)
        elif result.names not in groups:
            report.fail(test).extend(result.detail)
        else:
            report.add(test, result.state)
            report.groups.add(test)
    return report


def _tap(lines: Sequence[str]) -> Iterator[_Result]:
    suites: list[str] = []
    comments: deque[str] = deque(maxlen=30)  # A file that does not load leaves its error in these.
    result = None
    for line in lines:
        text, depth = line.lstrip(" "), min(indent(line) // 4, MAX_DEPTH)
        if result:
            if location := _LOCATION.fullmatch(text):
                result.file = location[1].replace("\\\\", "\\")
            elif not text.startswith(_BOOKKEEPING):
                result.detail.append(line)
            result = None if text == "..." else result
        elif text.startswith("# Subtest: "):
            suites[depth:] = [_unescaped(text.removeprefix("# Subtest: "))]
        elif text.startswith("# "):
            comments.append(text[2:])
        elif found := _TAP.fullmatch(text):
            state = TestState.PASSED if found[1] == "ok" else TestState.FAILED
            result = _Result(
                (*suites[:depth], _unescaped(found[2])), TestState.NOT_RUN if found[3] else state
            )
            result.detail.extend(comments if found[2].endswith(SCRIPTS) else ())
            comments.clear()
            yield result


def _spec(lines: Sequence[str]) -> Iterator[_Result]:
    suites: list[str] = []
    unplaced: dict[str, deque[_Result]] = {}
    detail: list[str] = []
    file, summary = "", False
    for line in lines:
        text, depth = line.lstrip(" "), min(indent(line) // 2, MAX_DEPTH)
        found = _SPEC.fullmatch(text)
        if line.startswith(("✖ failing tests:", "ℹ tests ")):
            summary = line.startswith("✖")
        elif summary and (location := _LOCATION.fullmatch(line)):
            file = location[1]
        elif found and file:
            waiting = unplaced.get(found[2])
            result = waiting.popleft() if waiting else _Result((), TestState.FAILED)
            result.file, detail, file = file, result.detail, ""
        elif found and found[1] != "▶":
            state = {"✔": TestState.PASSED, "✖": TestState.FAILED}.get(found[1], TestState.NOT_RUN)
            result = _Result((*suites[:depth], found[2]), TestState.NOT_RUN if found[3] else state)
            if found[1] == "✖":
                unplaced.setdefault(found[2], deque()).append(result)
            detail = []
            yield result
        elif text.startswith("▶ "):
            suites[depth:] = [text[2:]]
        else:
            detail.append(line)


def _id(result: _Result) -> str:
    names = result.names
    if names[0].endswith(SCRIPTS) and (len(names) == 1 or re.match(r"/|\w:", names[0])):
        file, names = names[0], names[1:]  # A file that did not load; Node 18 nests every test in its file.
    else:
        file = result.file
    file = slashed(file).removeprefix("file://")
    if workspace := _WORKSPACE.match(file):
        file = file[workspace.end() :]
    return "::".join(filter(None, (file, NESTING.join(names))))


def _unescaped(name: str) -> str:
    return re.sub(r"\\([\\#])", r"\1", name)
