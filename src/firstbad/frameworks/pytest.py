"""pytest's terminal output: default, quiet, verbose and xdist."""

import re
from collections import Counter
from collections.abc import Sequence

from firstbad.frameworks.common import python
from firstbad.frameworks.common.framework import Framework
from firstbad.frameworks.common.ids import Case, split_names
from firstbad.frameworks.common.injection import (
    FOLDER,
    Injection,
    Selection,
    hook,
)
from firstbad.frameworks.common.layout import SourceLayout
from firstbad.frameworks.common.lines import slashed
from firstbad.frameworks.common.results import EVERYWHERE, Results, skipped_for
from firstbad.frameworks.common.symptoms import LOAD, SETUP, TEARDOWN
from firstbad.model import TestState

_STATES = {
    "PASSED": TestState.PASSED,
    "XPASS": TestState.PASSED,
    "FAILED": TestState.FAILED,
    "ERROR": TestState.FAILED,
    "SKIPPED": TestState.NOT_RUN,  # Until its reason is known.
    "XFAIL": TestState.SKIPPED,
}
_WORD = "|".join(_STATES)
_VERBOSE_END = re.compile(rf" ({_WORD})(?: \(| +\[ *\d|$)")
_WORD_FIRST = re.compile(rf"(?:\[gw\d+\] (?:\[[ \d%/]+\] )?)?({_WORD}) (\S.*)")
_SUMMARY_FAILURE = re.compile(r"FAILED [^\s:]+\.py::")
_SUBTEST = re.compile(r"SUBFAIL(?:ED)?[\[( ].*? (\S+\.py::.*)")
_PROGRESS = re.compile(r"(\S+\.py) ([.FEsxXRu,]+)(?: +\[[ \d%/]+\])?")
_MORE_PROGRESS = re.compile(r"()([.FEsxXRu,]+)(?: +\[[ \d%/]+\])?")
_TOTALS = re.compile(r"(?:no tests ran|\d+ [a-z ]{1,20}(?:, \d+ [a-z ]{1,20}){0,12}) in [\d.]+ ?s")
_HEADING = re.compile(r"_+ (.+) _+")
_LOCATION = re.compile(r'([^\s:"]+\.py):\d+:|  File "([^"]+\.py)"')
_PHASE = re.compile(r"(?:ERROR at (\w+) of )?(.*)")
_TELLING = re.compile(r"E |> |[^\s:]+\.py:\d+: ")


def read(lines: Sequence[str]) -> Results:
    results = Results()
    session = _Session(results)
    inner = 0  # Sessions that a failing test ran itself, and whose output was captured.
    for line in lines:
        title = line.strip("= ") if line.startswith("=") else ""
        totals = _TOTALS.match(title or line)
        if title == "test session starts":
            if session.capturing:
                inner += 1
            else:
                session.close("")
                session = _Session(results)
        elif inner:
            inner -= bool(totals)
        elif totals:
            session.close(totals[0])
            session = _Session(results)
        else:
            session.take(line, title)
    session.close("")
    return results


class _Session:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.part = ""
        self.capturing = False
        self.stopped = False
        self.file = ""
        self.marks: dict[str, set[str]] = {}
        self.failed: list[str] = []
        self.sections: dict[str, list[tuple[str, list[str]]]] = {}  # By heading, each with its phase.
        self.summaries: dict[str, list[str]] = {}
        self.section: list[str] = []

    def take(self, line: str, title: str) -> None:
        if title in ("FAILURES", "ERRORS", "PASSES", "short test summary info", "warnings summary"):
            self.part, self.capturing, self.section = title, False, []
        elif line.startswith("!") and line.endswith("!"):
            self.stopped = True
        elif self.part in ("FAILURES", "ERRORS", "PASSES"):
            self._traceback(line)
        elif self.part == "short test summary info":
            self._summary(line)
        elif not self.part:
            self._progress(line)

    def _progress(self, line: str) -> None:
        if line.startswith("[gw") or _SUMMARY_FAILURE.match(line):  # A cut log may lack the summary's title.
            self._summary(line)
        elif "::" in line and (end := _VERBOSE_END.search(line)):
            test = line[: end.start()].partition(" <- ")[0]
            if _whole_id(test) == test and " " not in test.partition("::")[2].partition("[")[0]:
                reason = line[end.end() :]
                own_wish = end[1] == "SKIPPED" and "..." not in reason
                self._add(test, skipped_for(reason) if own_wish else _STATES[end[1]])
        elif found := _PROGRESS.fullmatch(line) or _MORE_PROGRESS.fullmatch(line):
            self.file = slashed(found[1]) or self.file
            self.marks.setdefault(self.file, set()).update(found[2])

    def _summary(self, line: str) -> None:
        if subtest := _SUBTEST.match(line):
            self._summarised(subtest[1], TestState.FAILED)
        elif (found := _WORD_FIRST.match(line)) and not found[2].startswith("["):
            self._summarised(found[2], _STATES[found[1]])

    def _summarised(self, text: str, state: TestState) -> None:
        test = _whole_id(text)
        self._add(test, state)
        if state is TestState.FAILED and (message := text[len(test) :].partition(" - ")[2]):
            self.summaries.setdefault(self.failed[-1], [f"E   {message}"])

    def _traceback(self, line: str) -> None:
        heading = _HEADING.fullmatch(line)
        if heading and heading[1].strip("_ "):
            self.capturing, self.section = False, []
            if self.part != "PASSES" and (titled := _PHASE.match(heading[1])):
                phase = titled[1] if titled[1] in (SETUP, TEARDOWN) else ""
                self.sections.setdefault(titled[2], []).append((phase, self.section))
        elif line.startswith("-") and " Captured " in line:
            self.capturing = True
        elif not self.capturing:
            self.section.append(line)

    def _add(self, test: str, state: TestState) -> None:
        file, separator, rest = test.partition("::")
        test = slashed(file) + separator + rest
        self.results.add(test, state)
        if state is TestState.FAILED:
            self.failed.append(test)

    def _explain(self, test: str, phase: str, section: list[str]) -> None:
        """The summary has the words that our plugin records, but may be cut to the terminal's width."""
        summary = self.summaries.get(test, [])
        kinds = [python.symptom(lines).kind for lines in (summary, section)]
        agree = bool(section) and kinds[0] in ("", kinds[1])
        self.results.explain(test, phase if "::" in test else LOAD, section if agree else summary)

    def close(self, totals: str) -> None:
        headings = {_heading(test): test for test in self.failed}
        failing_files = {file for file, marks in self.marks.items() if file and marks & {"F", "E"}}
        all_named = True
        sharing = Counter(map(_heading, set(self.failed)))
        for heading, parts in self.sections.items():
            section = [line for _, lines in parts for line in lines]
            test = headings.get(heading) or headings.get(re.split(r" [\[(]", heading)[0])
            if test := test or _id_from_section(heading, section, failing_files):
                self.results.fail(test).extend(section)
                if sharing[_heading(test)] < 2:  # A heading does not name the file.
                    self._explain(test, *min(parts, key=lambda part: part[0] == TEARDOWN))
            else:
                all_named = False
        for test in self.failed:
            self._explain(test, "", [])
        if not totals or self.stopped or "deselected" in totals:
            return
        all_named = all_named and bool(self.sections or self.failed)
        ran = set(".,XRu") | (set("FE") if all_named else set())
        self.results.clean |= {file for file, marks in self.marks.items() if file and marks <= ran}
        counted = set(re.findall(r"\d+ ([a-z]+)", totals)) - {"warning", "warnings", "subtests"}
        if not any(self.marks) and EVERYWHERE in self.marks and counted == {"passed"}:
            self.results.clean.add(EVERYWHERE)


def _whole_id(text: str) -> str:
    """Cut the message off a summary line. Parameters may hold the same dash."""
    dash, bracket = text.find(" - "), text.find("[", text.find("::") + 1)
    if bracket < 0 or 0 <= dash < bracket:
        return text.partition(" - ")[0].strip()
    end = text.find("] - ", bracket)
    return text.strip() if end < 0 else text[: end + 1]


def _heading(test: str) -> str:
    case = _split(test)
    return ".".join((*case.scope, case.name)) + case.variant if case.name else f"ERROR collecting {test}"


def _id_from_section(heading: str, section: Sequence[str], failing_files: set[str]) -> str | None:
    """Options such as `-rs` leave failures out of the summary, so piece the id together."""
    if heading.startswith("ERROR collecting "):
        return slashed(heading.removeprefix("ERROR collecting "))
    name, bracket, parameters = re.split(r" [\[(]", heading)[0].partition("[")
    if not re.fullmatch(r"[\w.]+", name):
        return None
    mentioned = [slashed(found[1] or found[2]) for found in map(_LOCATION.match, section) if found]
    files = [
        *(failing_files if len(failing_files) == 1 else ()),
        *(file for file in mentioned if file in failing_files),
        *(file for file in mentioned if re.search(r"(^|/)test[^/]*$|_test\.py$", file) and file[0] != "/"),
    ]
    return f"{files[0]}::{name.replace('.', '::')}{bracket}{parameters}" if files else None


def _split(test: str) -> Case:
    return split_names(test, r"\[")


def _plugin() -> dict[str, str]:
    """Found by its entry point or named as Python starts, it is simply missed when PYTHONPATH is reset."""
    return {
        **{name: hook(name) for name in ("firstbad_common.py", "firstbad_pytest.py")},
        "firstbad_startup.py": hook("firstbad_pytest_startup.py"),
        "firstbad_hook-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: firstbad-hook\nVersion: 1\n",
        "firstbad_hook-1.dist-info/entry_points.txt": "[pytest11]\nfirstbad = firstbad_pytest\n",
    }


def _listen(script: str) -> Injection | None:
    """Changes nothing about the run, but learns the exact ids whatever its output options."""
    if not re.search(r"\bpytest\b", script):
        return None
    files = _plugin() | Selection().as_file(thorough=False, appended={})
    return Injection(files | {"sitecustomize.py": hook("sitecustomize.py")}, prepended={"PYTHONPATH": FOLDER})


FRAMEWORK = Framework(
    name="pytest",
    rank=10,
    read=read,
    hooks_record_results=True,
    excerpt=lambda lines: python.from_last_frame(list(filter(_TELLING.match, lines)) or lines),
    symptom=python.symptom,
    split=_split,
    layout=SourceLayout((".py",), python.DEFINITION),
    claims=lambda test, source: test.partition("::")[0].endswith(".py"),
    # The option lists passes in a pytest that the plugin does not reach.
    inject=lambda selection: python.on_path(selection, _plugin(), {"PYTEST_ADDOPTS": "-rfEp"}),
    listen=_listen,
)
