"""`node --test`, with its TAP and spec reporters. They name a test's file only when it fails."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from firstbad.frameworks.common import javascript
from firstbad.frameworks.common.framework import Framework
from firstbad.frameworks.common.ids import MAX_DEPTH, NESTING, split_titles
from firstbad.frameworks.common.javascript import SCRIPTS
from firstbad.frameworks.common.lines import indent, slashed
from firstbad.frameworks.common.results import Results
from firstbad.frameworks.common.symptoms import WORKSPACE
from firstbad.model import Symptom, TestState

_TAP = re.compile(r"(ok|not ok) \d+ - (.*?)( # (?:SKIP|TODO).*)?")
_SPEC = re.compile(r"([✔✖﹣⚠▶]) (.*) \([\d.]+ms\)( # .*)?")
_LOCATION = re.compile(r"(?:location: '|test at )(.+?):\d+:\d+'?")
_FILTERED = re.compile(r"does not match pattern|'only' option not set")
_BOOKKEEPING = ("duration_ms:", "type:", "failureType:", "---", "...")
# TAP has absolute paths, which in a log of GitHub's start with its workspace.
_WORKSPACE = re.compile(WORKSPACE)
# It starts one process a file, and reads its options before any preloaded script runs.
_HOOK = r"""
if (process.env.NODE_TEST_CONTEXT) {
  hide();
  if (files.includes(script)) record("listed", slashed(path.relative(root, script)));
  else if (byFile) {
    record("narrowed");
    process.exit(0);
  }
}
"""


@dataclass
class _NodeTest:
    names: tuple[str, ...]
    state: TestState
    file: str = ""
    detail: list[str] = field(default_factory=list)


def read(lines: Sequence[str]) -> Results:
    results = Results(javascript.tidy)
    if not any(line.startswith(("# duration_ms ", "ℹ duration_ms ")) for line in lines):
        return results  # Other tools write TAP and ticks too.
    entries = [*_tap(lines), *_spec(lines)]
    failing = [entry.names for entry in entries if entry.state is TestState.FAILED]
    groups = {names[:end] for names in failing for end in range(1, len(names))}
    for entry in entries:
        test = _id(entry)
        if entry.state is TestState.NOT_RUN:  # With no file to tell them apart, a namesake may pass.
            results.doubted.add(test)
        if entry.state is not TestState.FAILED:
            results.add(test, entry.state)
        elif entry.names not in groups:
            results.fail(test).extend(entry.detail)
        else:
            results.add(test, entry.state)
            results.groups.add(test)
    return results


def _tap(lines: Sequence[str]) -> Iterator[_NodeTest]:
    suites: list[str] = []
    comments: deque[str] = deque(maxlen=30)  # A file that does not load leaves its error in these.
    entry = None
    for line in lines:
        text, depth = line.lstrip(" "), min(indent(line) // 4, MAX_DEPTH)
        if entry:
            if location := _LOCATION.fullmatch(text):
                entry.file = location[1].replace("\\\\", "\\")
            elif not text.startswith(_BOOKKEEPING):
                entry.detail.append(line)
            entry = None if text == "..." else entry
        elif text.startswith("# Subtest: "):
            suites[depth:] = [_unescaped(text.removeprefix("# Subtest: "))]
        elif text.startswith("# "):
            comments.append(text[2:])
        elif found := _TAP.fullmatch(text):
            state = TestState.PASSED if found[1] == "ok" else TestState.FAILED
            entry = _NodeTest(
                (*suites[:depth], _unescaped(found[2])), _skipped(found[3]) if found[3] else state
            )
            entry.detail.extend(comments if found[2].endswith(SCRIPTS) else ())
            comments.clear()
            yield entry


def _spec(lines: Sequence[str]) -> Iterator[_NodeTest]:
    suites: list[str] = []
    unplaced: dict[str, deque[_NodeTest]] = {}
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
            entry = waiting.popleft() if waiting else _NodeTest((), TestState.FAILED)
            entry.file, detail, file = file, entry.detail, ""
        elif found and found[1] != "▶":
            state = {"✔": TestState.PASSED, "✖": TestState.FAILED}.get(found[1], TestState.SKIPPED)
            entry = _NodeTest((*suites[:depth], found[2]), _skipped(found[3]) if found[3] else state)
            if found[1] == "✖":
                unplaced.setdefault(found[2], deque()).append(entry)
            detail = []
            yield entry
        elif text.startswith("▶ "):
            suites[depth:] = [text[2:]]
        else:
            detail.append(line)


def _skipped(note: str) -> TestState:
    return TestState.NOT_RUN if _FILTERED.search(note) else TestState.SKIPPED


def _id(entry: _NodeTest) -> str:
    names = entry.names
    if names[0].endswith(SCRIPTS) and (len(names) == 1 or re.match(r"/|\w:", names[0])):
        file, names = names[0], names[1:]  # A file that did not load; Node 18 nests every test in its file.
    else:
        file = entry.file
    file = slashed(file).removeprefix("file://")
    if workspace := _WORKSPACE.match(file):
        file = file[workspace.end() :]
    return "::".join(filter(None, (file, NESTING.join(names))))


def _symptom(lines: Sequence[str]) -> Symptom:
    """TAP has the error's name and message as fields of YAML."""
    fields = {key: at for at, line in reversed(list(enumerate(lines))) if (key := line.strip().split(" ")[0])}
    if "exitCode:" in fields:  # A file that did not load. What Node.js printed of it comes first.
        start = next((at for at, line in enumerate(lines) if re.match(r"\w*Error\b", line)), len(lines))
        return javascript.symptom(lines[start : start + 1])
    if (at := fields.get("error:")) is None:
        return javascript.symptom(lines)
    name = lines[fields["name:"]].split()[-1].strip("'") + ": " if "name:" in fields else ""
    block = takewhile(lambda line: not line or indent(line) > indent(lines[at]), lines[at + 1 :])
    first, *rest = list(block) or [lines[at].partition(": ")[2][1:-1]]
    return javascript.symptom([name + first.strip(), *rest])


def _unescaped(name: str) -> str:
    return re.sub(r"\\([\\#])", r"\1", name)


FRAMEWORK = Framework(
    name="node:test",
    rank=40,
    read=read,
    symptom=_symptom,
    split=lambda test: split_titles(test, SCRIPTS),
    layout=javascript.LAYOUT,
    claims=lambda test, source: 3 if "node:test" in javascript.source_of(test, source) else 0,
    inject=lambda selection: javascript.preload(selection, _HOOK),
    selects_files=True,
)
