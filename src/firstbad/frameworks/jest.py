"""Jest's default, verbose and `github-actions` reporters."""

import re
from collections.abc import Sequence

from firstbad.frameworks.common import javascript
from firstbad.frameworks.common.framework import Framework
from firstbad.frameworks.common.ids import MAX_DEPTH, NESTING, split_titles
from firstbad.frameworks.common.lines import indent, slashed
from firstbad.frameworks.common.results import Results
from firstbad.frameworks.common.symptoms import WORKSPACE
from firstbad.model import TestState

_FILE = re.compile(r" ?(PASS|FAIL) {1,3}(\S.*?\.[cm]?[jt]sx?)(?: \([\d.]+ m?s[^()]*\)| \(\d+ MB[^()]*\))?")
_MARKS = {
    "✓": TestState.PASSED,
    "√": TestState.PASSED,
    "✕": TestState.FAILED,
    "×": TestState.FAILED,
    "○": TestState.SKIPPED,
    "✎": TestState.SKIPPED,
}
_DURATION = re.compile(r" \([\d.]+ ?m?s\)$")
_ERRORS_IN = re.compile(r"Errors thrown in (\S.*\.[cm]?[jt]sx?)")
_ANNOTATION = re.compile(r"::error file=([^,]+\.[cm]?[jt]sx?),line=\d+,title=(.+?)::(.*%0A *at .*)")
_NOT_A_TEST = re.compile(r"Console|Cannot log after tests are done|process\.exit called with|Validation ")
_NOT_LOADED = re.compile("Test suite failed to run")
_HOOK = r"""
if (/\/(jest(-cli)?\/bin\/jest|react-scripts\/scripts\/test)\.js$/.test(slashed(script))) {
  const added = ["--reporters=default", `--reporters=${__filename}`, "--verbose", "--bail=0"];
  if (narrow) added.push("--passWithNoTests", "--coverage=false");
  // Paths given as arguments would add to the project's own; ignoring all others takes from them.
  if (byFile) added.push(`--testPathIgnorePatterns=^(?!(?:${files.map(slashed).map(literal).join("|")})$)`);
  // Jest prints nothing about a file whose tests are all skipped.
  module.exports = class {
    onTestResult({ context }, { skipped, testFilePath, testResults }) {
      const file = slashed(path.relative(context.config.cwd || context.config.rootDir, testFilePath));
      for (const { ancestorTitles, title } of skipped ? testResults : []) {
        record("skipped", `${file}::${[...ancestorTitles, title].join(" > ")}\t`);
      }
    }
    getLastError() {}
  };
  rewriteOptions(["--bail", "-b", "--verbose"], added);
}
"""


def read(lines: Sequence[str]) -> Results:
    results = Results(javascript.tidy)
    file, failing, listing = "", False, False
    suites: list[str] = []
    detail: list[str] = []
    quiet_files: set[str] = set()
    for line in lines:
        if heading := _FILE.fullmatch(line):
            file, failing = javascript.file_after_label(heading[2]), heading[1] == "FAIL"
            listing, suites, detail = True, [], []
            if not failing:
                quiet_files.add(file)
        elif heading := _ERRORS_IN.fullmatch(line):
            file, failing, listing, detail = slashed(heading[1]), True, False, []
        elif line == "::endgroup::":
            listing, detail = False, []
        elif line.startswith("Tests: "):
            vouched = results.unfailed if "skipped" in line or "todo" in line else results.clean
            vouched.update(quiet_files - results.listed)
            file, detail, quiet_files = "", [], set()
        elif file and line.startswith("  ● "):
            listing = False
            detail = _failure(results, file, line[4:]) if failing else []
        elif file and listing and line.startswith("  "):
            _listed(results, file, suites, line)
        else:
            listing = False
            detail.append(line)
    if not results.failed:
        _add_annotations(results, lines)
    return results


def _add_annotations(results: Results, lines: Sequence[str]) -> None:
    """All that the `github-actions` reporter prints in older releases, or when it skipped a file."""
    for found in filter(None, map(_ANNOTATION.fullmatch, lines)):
        message = found[3].replace("%0D", "").replace("%0A", "\n").replace("%25", "%")
        files = re.findall(r"(?m)^ *at (?:.* \()?(\S+\.(?:test|spec)\.[cm]?[jt]sx?):\d+:\d+\)?$", message)
        file = re.sub(f"^{WORKSPACE}", "", slashed(files[-1] if files else found[1]))
        _failure(results, file, found[2]).extend(message.split("\n"))


def _failure(results: Results, file: str, title: str) -> list[str]:
    if _NOT_A_TEST.match(title):
        return []
    if _NOT_LOADED.fullmatch(title):
        return results.fail(file)
    return results.fail(f"{file}::{title.replace(' › ', NESTING)}")


def _listed(results: Results, file: str, suites: list[str], line: str) -> None:
    del suites[min(indent(line) // 2 - 1, MAX_DEPTH) :]
    mark, _, title = line.strip().partition(" ")
    if mark not in _MARKS:
        suites.append(line.strip())
        return
    if _MARKS[mark] is TestState.SKIPPED:
        title = re.sub("^(?:skipped|todo) ", "", title)
    results.add(f"{file}::{NESTING.join((*suites, _DURATION.sub('', title)))}", _MARKS[mark])
    results.listed.add(file)


FRAMEWORK = Framework(
    name="jest",
    rank=30,
    read=read,
    symptom=javascript.symptom,
    split=split_titles,
    layout=javascript.LAYOUT,
    claims=lambda test, source: bool(javascript.source_of(test, source)),  # Its tests need no import.
    inject=lambda selection: javascript.preload(selection, _HOOK),
)
