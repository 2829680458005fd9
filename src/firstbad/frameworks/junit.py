"""JUnit XML files from any runner, and Maven, whose log names the same tests."""

import io
import os
import re
import sys
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from firstbad.errors import Untestable
from firstbad.frameworks.common import javascript, python
from firstbad.frameworks.common.framework import Framework
from firstbad.frameworks.common.ids import Case, split_names
from firstbad.frameworks.common.injection import (
    MAX_NAMES,
    Injection,
    Selection,
)
from firstbad.frameworks.common.layout import SourceLayout, fit_file, fit_module
from firstbad.frameworks.common.lines import MAX_LINE, plain_lines
from firstbad.frameworks.common.results import Results, skipped_for
from firstbad.frameworks.common.symptoms import LOAD
from firstbad.model import Symptom, TestState
from firstbad.report.reasons import tests as reasons
from firstbad.text import encoding_of

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

MAX_BYTES = 20 * 1024 * 1024
MAX_DEPTH = 100
MAX_FILES = 20_000
_MAVEN = re.compile(r"(?:\[ERROR\] )?(\S.*?)(?: --| ) Time elapsed: .*<<< (?:FAILURE|ERROR)!")
_OLD_MAVEN = re.compile(r"(.+)\(([\w$]+(?:\.[\w$]+)+)\)")
_JAVA_CLASS = re.compile(r"(?:[a-z]\w*\.)+[A-Z][\w$]*")
_ENCODING = re.compile(rb"<\?xml[^>]{0,100}encoding=[\"']([\w-]+)")
# Runners copy colour codes and other characters that XML forbids into their reports, raw or as references.
_COLOUR = re.compile(r"(?i)(?:\x1b|&#0*27;|&#x0*1b;)\[[\d;]*m")
_REFERENCE = re.compile(r"&#(?:x([0-9a-fA-F]{1,16})|([0-9]{1,16}));")
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_FLAKY = re.compile(r"(?:\[WARNING\] )?([\w$]+\.\S.*)")
# Dependencies, and folders into which a build copies the project's own sample files.
_PASSED_OVER = {
    ".git",
    "node_modules",
    "site-packages",
    "__pycache__",
    "classes",
    "test-classes",
    "resources",
}
_JVM = (".java", ".kt", ".scala", ".groovy")
_SUFFIXES = (*_JVM, ".cs", ".php", ".rb", ".py", ".c", ".cc", ".cpp", ".go", ".rs", *javascript.SCRIPTS)
_NO_CACHE = {"GRADLE_OPTS": "-Dorg.gradle.caching=false", "MAVEN_OPTS": "-Dmaven.build.cache.enabled=false"}


def _read_files(tree: Path, since_ns: int) -> tuple[Results, list[Untestable]]:
    results, paths = Results(), sorted(_written(tree, since_ns))
    refused = []
    for path in paths[:MAX_FILES]:
        file = path.relative_to(tree).as_posix()
        try:
            with path.open("rb") as stream:
                head = stream.read(4096)
                if b"<testsuite" in head.replace(b"\0", b"").lower():
                    read_xml(file, head + stream.read(MAX_BYTES), results)
        except OSError:
            refused.append(reasons.xml_unreadable(file))
        except Untestable as reason:
            refused.append(reason)
    if len(paths) > MAX_FILES:
        refused.append(reasons.too_many_xml_files(MAX_FILES))
    return results, refused


def _written(tree: Path, since_ns: int) -> Iterator[Path]:
    folders = [str(tree)]
    while folders:
        try:
            for entry in list(os.scandir(folders.pop())):
                if entry.is_dir(follow_symlinks=False):
                    folders.extend(() if entry.name in _PASSED_OVER else (entry.path,))
                elif entry.name[-4:].lower() == ".xml" and entry.is_file(follow_symlinks=False):
                    yield from [Path(entry)] if entry.stat().st_mtime_ns >= since_ns else ()
        except OSError:
            continue


def read_xml(file: str, data: bytes, results: Results) -> None:
    """Add a file's test cases. Raises `Untestable` when it is unusable."""
    from defusedxml import ElementTree

    if len(data) > MAX_BYTES:
        raise reasons.xml_too_large(file, MAX_BYTES)
    id_text = 0  # Every id may repeat the name of its suite.
    suites: list[str] = []
    parents: list[Element] = []
    attempts: dict[tuple[str | None, ...], list[_Attempt]] = {}
    try:
        for event, element in ElementTree.iterparse(io.StringIO(_decoded(file, data)), ("start", "end")):
            tag = _tag(element)
            if event == "start":
                parents.append(element)
                suites.extend([element.get("name", "")] if tag == "testsuite" else ())
                if len(parents) > MAX_DEPTH:
                    raise reasons.xml_too_deep(file, MAX_DEPTH)
                continue
            parents.pop()
            if tag == "testcase":
                attempt = _attempt(element, suites)
                key = (attempt.test, *suites[-1:], element.get("file"), element.get("line"))
                attempts.setdefault(key, []).append(attempt)
                if (id_text := id_text + len(attempt.test)) > 2 * MAX_BYTES:
                    raise reasons.xml_too_large(file, MAX_BYTES)
            elif tag == "testsuite":
                suites.pop()
            if parents and _tag(parents[-1]) != "testcase":
                del parents[-1][:]  # Keep memory flat, however many cases there are.
    except (ElementTree.ParseError, ValueError) as error:
        raise reasons.xml_unusable(file, str(error)) from None
    finally:
        _add(results, attempts.values())


def read(lines: Sequence[str]) -> Results:
    results = Results()
    detail: list[str] = []
    flakes = False  # In the list of tests that passed when Surefire ran them again.
    for line in lines:
        if line.endswith("Flakes:") or "Tests run:" in line:
            flakes, detail = line.endswith("Flakes:"), []
        elif flakes and (flaky := _FLAKY.fullmatch(line)):
            results.states[_maven_id(flaky[1])] = TestState.PASSED
        elif line.endswith("!") and (found := _MAVEN.fullmatch(line)):
            detail = results.fail(_maven_id(found[1]))
        elif line.startswith(("[INFO]", "[ERROR]", "[WARNING]")):
            detail = []
        else:
            detail.append(line)
    return results


def _id(owner: str, name: str) -> str:
    """A class that could not be set up is reported as a test with one of these names."""
    whole = name in ("", "initializationError", "classMethod") or (
        name == owner and _JAVA_CLASS.fullmatch(name)
    )
    return owner if whole else f"{owner}::{name}"


def _maven_id(title: str) -> str:
    if old := _OLD_MAVEN.fullmatch(title):
        return _id(old[2], old[1])
    owner, _, method = re.split(r"[\[( ]", title)[0].rpartition(".")
    return _id(owner, title[len(owner) + 1 :]) if owner and not method[:1].isupper() else title


def _decoded(file: str, data: bytes) -> str:
    encoding = encoding_of(data)
    if (declared := _ENCODING.match(data)) and not declared[1].lower().startswith(b"utf"):
        encoding = declared[1].decode()
    try:
        text = _COLOUR.sub("", data.decode(encoding, errors="replace"))
    except LookupError:
        raise reasons.xml_encoding_unknown(file, encoding) from None
    return _REFERENCE.sub(_if_allowed, _NOT_XML.sub("", text)).lstrip()


def _if_allowed(reference: re.Match[str]) -> str:
    code = int(reference[1], 16) if reference[1] else int(reference[2])
    return "" if code > sys.maxunicode or _NOT_XML.match(chr(code)) else reference[0]


def _tag(element: "Element") -> str:
    return element.tag.rpartition("}")[2].lower()


class _Attempt(NamedTuple):
    test: str
    state: TestState | None  # None for a skip with no reason.
    detail: Sequence[str] = ()
    cause: str = ""


def _attempt(case: "Element", suites: list[str]) -> _Attempt:
    owner = (case.get("classname") or (suites[-1] if suites else ""))[:MAX_LINE]
    name = case.get("name", "")
    children = {_tag(child): child for child in case}
    problem = children.get("failure", children.get("error"))
    collecting = problem is not None and problem.get("message") == "collection failure"  # pytest's.
    test = name if collecting else _id(owner, name)
    if problem is not None:
        kind, message = problem.get("type", ""), problem.get("message", "")
        is_class = kind.endswith(("Error", "Exception", "Failure"))
        cause = f"{kind}: {message.removeprefix(f'{kind}: ')}" if is_class else ""
        return _Attempt(
            test, TestState.FAILED, (problem.text or message).strip().split("\n", 200)[:200], cause
        )
    if (skip := children.get("skipped")) is not None:
        reason = f"{skip.get('message', '')} {skip.text or ''}".strip()
        return _Attempt(test, skipped_for(reason) if reason else None)
    return _Attempt(
        test, None if case.get("status") in ("notrun", "disabled", "skipped") else TestState.PASSED
    )


def _add(results: Results, tests: Collection[list[_Attempt]]) -> None:
    """Failures and then one pass are a test and its retries. Any other order is several tests of one name."""
    counted = []
    for *earlier, last in tests:
        retried = last.state is TestState.PASSED and all(one.state is TestState.FAILED for one in earlier)
        counted += [last] if retried else [*earlier, last]
    failing = {_split(one.test).place for one in counted if one.state is TestState.FAILED}
    for test, state, detail, cause in counted:
        case = _split(test)
        # TestNG and Vitest skip, and give no reason, after a hook has failed.
        results.add(test, state or (TestState.NOT_RUN if case.place in failing else TestState.SKIPPED))
        if state is TestState.FAILED:
            results.fail(test).extend(detail)
        if cause:
            results.explain(test, "" if case.name else LOAD, plain_lines(cause))


def _symptom(lines: Sequence[str]) -> Symptom:
    by_python = python.symptom(lines)
    return by_python if by_python.kind else javascript.symptom(lines)


def _split(test: str) -> Case:
    return split_names(test, r"[\[(]")


def _fit_class(place: str, path: str) -> int:
    """A `classname` is a Java class, a Python module and class, or a file."""
    outer = place.partition("$")[0]
    return (
        fit_file(place, path)
        or fit_module(outer, path)
        or fit_module(outer.rpartition(".")[0] or outer, path)
    )


def _inject(selection: Selection) -> Injection:
    tests = selection.tests
    flags = "-Dmaven.test.failure.ignore=true"  # Or a failure in one module keeps later ones from running.
    chosen = sorted({f"{Path(file).stem}*#{test.case.name}*" for test in tests for file in test.files})
    plain = all(re.fullmatch(r"\w+\*#\w+\*", one) for one in chosen) and all(test.files for test in tests)
    # `-Dtest` would run an integration test in the wrong phase, before what it needs has started.
    integration = any(re.match(r"IT|\w*IT(Case)?\*", one) for one in chosen)
    if selection.narrow and plain and not integration and len(chosen) <= MAX_NAMES:
        flags += f" -Dtest={','.join(chosen)} -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false"
    return Injection(appended={"MAVEN_OPTS": flags} if tests else {"MAVEN_ARGS": "--fail-at-end"})


def _looks_narrowed(cases: Sequence[Case], results: Results, tree: Path) -> bool:
    """Maven has no hook to tell us, so look at what it ran."""
    names = tuple(case.name for case in cases)
    only_hunted = all(names) and all(_split(test).name.startswith(names) for test in results.states)
    return only_hunted and (tree / "pom.xml").is_file()


FRAMEWORK = Framework(
    name="junit",
    rank=100,
    read=read,
    read_files=_read_files,
    lists_every_variant=True,
    symptom=_symptom,
    split=_split,
    layout=SourceLayout(
        _SUFFIXES,
        r"(?<!\w)NAME(?!\w)",
        _fit_class,
        place_may_be_a_title=True,
        roots=("src/main/java", "src/main/kotlin"),
    ),
    inject=_inject,
    looks_narrowed=_looks_narrowed,
    cache_switches=lambda env: {
        name: f"{env.get(name, '')} {off}".strip() for name, off in _NO_CACHE.items()
    },
)
