"""The output of unittest's text runner, which Django's test command shares."""

import re
from collections.abc import Sequence

from firstbad.frameworks.common import python
from firstbad.frameworks.common.framework import Framework
from firstbad.frameworks.common.ids import Case
from firstbad.frameworks.common.injection import (
    hook,
)
from firstbad.frameworks.common.layout import SourceLayout, fit_module
from firstbad.frameworks.common.results import EVERYWHERE, Results, skipped_for
from firstbad.frameworks.common.symptoms import LOAD, SETUP, TEARDOWN
from firstbad.model import TestState

_NAMED = r"([\w.]+) \(([\w.]+)\)"
_FAILURE = re.compile(rf"(?:FAIL|ERROR|UNEXPECTED SUCCESS)(?: \[[\d.]+s\])?: {_NAMED}")
_STARTED = re.compile(rf"{_NAMED}(?: \.\.\.|$)")
_RAN = re.compile(r"Ran [1-9]\d* tests? in [\d.]+s")
_NOT_LOADED = ("unittest.loader._FailedTest", "unittest.loader.ModuleImportFailure")
_FIXTURES = {"setUpClass": SETUP, "tearDownClass": TEARDOWN, "setUpModule": SETUP, "tearDownModule": TEARDOWN}


def read(lines: Sequence[str]) -> Results:
    results = Results()
    detail: list[str] = []
    running = previous = ""
    verdicts = []
    failures: list[tuple[str, list[str]]] = []
    for line in lines:
        if previous.startswith("=====") and (failure := _FAILURE.match(line)):
            test, detail = _id(*failure.groups()), []
            failures.append((test, detail))
            results.fail(test)
            phase = LOAD if failure[2].startswith(_NOT_LOADED) else _FIXTURES.get(failure[1], "")
            results.explain(test, phase, detail)
        elif line and _RAN.fullmatch(previous):
            verdicts.append(line)
            detail = []
        elif not line.startswith(("=====", "-----")) and not _RAN.fullmatch(line):
            detail.append(line)
            if started := _STARTED.match(line):
                running = _id(*started.groups())
            if running and (state := _ending(line)):
                results.add(running, state)
                running = ""
        previous = line or previous
    for test, detail in failures:
        results.fail(test).extend(detail)
    if (
        verdicts
        and not results.states
        and all(re.fullmatch(r"OK( \(skipped=\d+\))?", one) for one in verdicts)
    ):
        (results.clean if set(verdicts) == {"OK"} else results.unfailed).add(EVERYWHERE)
    return results


def _ending(line: str) -> TestState | None:
    word = line.rpartition(" ... ")[2]
    if word == "ok":
        return TestState.PASSED
    if word == "expected failure" or word.startswith("skipped "):
        return skipped_for(word)
    if word in ("FAIL", "ERROR", "unexpected success"):
        return TestState.NOT_RUN  # A failure gets its own heading further down.
    return None


def _id(name: str, owner: str) -> str:
    if owner.startswith(_NOT_LOADED):
        return name
    # Python 3.11 began to repeat the method's name inside the brackets.
    return owner if name in _FIXTURES or owner.endswith(f".{name}") else f"{owner}.{name}"


def _split(test: str) -> Case:
    parts = test.split(".")
    capitals = [at for at, part in enumerate(parts) if at and part.lstrip("_")[:1].isupper()]
    if not capitals:
        return Case(test)
    module, rest = ".".join(parts[: capitals[0]]), parts[capitals[0] :]
    return Case(module, tuple(rest)) if len(rest) == 1 else Case(module, tuple(rest[:-1]), rest[-1])


FRAMEWORK = Framework(
    name="unittest",
    rank=70,
    read=read,
    hooks_record_results=True,
    sets_up_after_loading=True,
    excerpt=python.from_last_frame,
    symptom=python.symptom,
    split=_split,
    layout=SourceLayout((".py",), python.DEFINITION, fit_module),
    claims=lambda test, source: bool(re.fullmatch(r"\w+(\.\w+){2,}", test)),
    spellings=lambda path: [path.as_posix(), ".".join(path.with_suffix("").parts)],
    inject=lambda selection: python.on_path(
        selection, {"firstbad_startup.py": hook("firstbad_unittest.py")}, {}
    ),
)
