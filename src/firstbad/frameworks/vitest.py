"""Vitest's default, dot and verbose reporters."""

import re
from collections.abc import Sequence

from firstbad.frameworks.common import javascript
from firstbad.frameworks.common.framework import Framework, ReadSource
from firstbad.frameworks.common.ids import NESTING, split_titles
from firstbad.frameworks.common.javascript import file_after_label
from firstbad.frameworks.common.results import Results
from firstbad.model import TestState

MAX_SHARED_LINES = 200
_MARKS = {"✓": TestState.PASSED, "×": TestState.FAILED, "↓": TestState.SKIPPED, "□": TestState.SKIPPED}
_SUBJECT = re.compile(r" {0,2}(?:\|[^|]{1,100}\| )?([^>]+?\.[cm]?[jt]sx?)(?::\d+:\d+)?(?= > | \[ | +\(\d|$)")
_NOTES = re.compile(r"(?: \d+ms)?(?: \((?:retry|repeat) x\d+\))?(?: \d+ MB heap used)?$")
_ALL_PASSED = re.compile(r" +\(\d+ tests?\)")
_HOOK = r"""
if (slashed(script).endsWith("/vitest/vitest.mjs")) {
  const added = ["--reporter=verbose", "--bail=0"];
  if (narrow) added.push("--passWithNoTests=true", "--coverage.enabled=false");
  if (byFile) added.push(...files);
  rewriteOptions(["--bail", "--hide-?skipped-?tests"], added);
}
"""


def read(lines: Sequence[str]) -> Results:
    results = Results(javascript.tidy)
    detail: list[str] = []
    failures: list[tuple[str, list[str]]] = []  # Headings in a row share one error.
    for line in lines:
        if line.startswith("⎯"):
            detail = []
        elif line.startswith(" FAIL  ") and (subject := _SUBJECT.match(line, 7)):
            file, rest = file_after_label(subject[1]), line[subject.end() :]
            if rest.startswith((NESTING, " [ ")):
                detail = [] if detail else detail
                test = f"{file}::{rest.removeprefix(NESTING)}" if rest.startswith(NESTING) else file
                failures.append((test, detail))
        elif line[:1] == " " and line[1:2] in _MARKS and (subject := _SUBJECT.match(line, 3)):
            _listed(results, file_after_label(subject[1]), line[subject.end() :], _MARKS[line[1]])
        else:
            detail.append(line)
    for test, detail in failures:
        results.fail(test).extend(detail[:MAX_SHARED_LINES])
    return results


def _listed(results: Results, file: str, rest: str, state: TestState) -> None:
    if rest.startswith(NESTING):
        results.add(f"{file}::{_NOTES.sub('', rest.removeprefix(NESTING), 1)}", state)
    elif state is TestState.PASSED and _ALL_PASSED.match(rest):
        results.clean.add(file)


def _claims(test: str, source: ReadSource) -> int:
    text = javascript.source_of(test, source)
    return 2 if text and "vitest" in text + source("package.json") else 0


FRAMEWORK = Framework(
    name="vitest",
    rank=20,
    read=read,
    symptom=javascript.symptom,
    split=split_titles,
    layout=javascript.LAYOUT,
    claims=_claims,
    inject=lambda selection: javascript.preload(selection, _HOOK),
)
