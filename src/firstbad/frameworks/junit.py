"""JUnit XML files, and the lines of a Maven log that name the same tests."""

import io
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from firstbad.frameworks.lines import MAX_LINE
from firstbad.frameworks.report import Report
from firstbad.model import TestState

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

MAX_BYTES = 20 * 1024 * 1024
MAX_DEPTH = 100
_MAVEN = re.compile(r"(?:\[ERROR\] )?(\S.*?)(?: --| ) Time elapsed: .*<<< (?:FAILURE|ERROR)!")
_OLD_MAVEN = re.compile(r"(.+)\(([\w$]+(?:\.[\w$]+)+)\)")
_JAVA_CLASS = re.compile(r"(?:[a-z]\w*\.)+[A-Z][\w$]*")
_ENCODING = re.compile(rb"<\?xml[^>]{0,100}encoding=[\"']([\w-]+)")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")  # Runners copy colour codes into their reports.


def read_xml(data: bytes, report: Report) -> None:
    """Add a file's test cases. Raises `ValueError`, with a phrase about the file, when it is unusable."""
    from defusedxml import ElementTree

    if len(data) > MAX_BYTES:
        raise ValueError(f"is over the limit of {MAX_BYTES >> 20} MiB for a result file")
    suites: list[str] = []
    parents: list[Element] = []
    try:
        for event, element in ElementTree.iterparse(io.StringIO(_decoded(data)), ("start", "end")):
            tag = _tag(element)
            if event == "start":
                parents.append(element)
                suites.extend([element.get("name", "")] if tag == "testsuite" else ())
                if len(parents) > MAX_DEPTH:
                    raise ValueError(f"it nests more than {MAX_DEPTH} elements")
                continue
            parents.pop()
            if tag == "testcase":
                _add(report, element, suites)
            elif tag == "testsuite":
                suites.pop()
            if parents and _tag(parents[-1]) != "testcase":
                del parents[-1][:]  # Keep memory flat, however many cases there are.
    except (ElementTree.ParseError, ValueError) as error:
        raise ValueError(f"is not usable XML ({str(error)[:100]})") from None


def read(lines: Sequence[str]) -> Report:
    report = Report("junit")
    detail: list[str] = []
    for line in lines:
        if line.endswith("!") and "Tests run:" not in line and (found := _MAVEN.fullmatch(line)):
            detail = report.fail(_maven_id(found[1]))
        elif line.startswith(("[INFO]", "[ERROR]", "[WARNING]")):
            detail = []
        else:
            detail.append(line)
    return report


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


def _decoded(data: bytes) -> str:
    declared = _ENCODING.match(data)
    encoding = "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    if declared and not declared[1].lower().startswith(b"utf"):
        encoding = declared[1].decode()
    try:
        return _NOT_XML.sub("", data.decode(encoding, errors="replace")).lstrip()
    except LookupError:
        raise ValueError(f"its encoding, {encoding}, is unknown") from None


def _tag(element: "Element") -> str:
    return element.tag.rpartition("}")[2].lower()


def _add(report: Report, case: "Element", suites: list[str]) -> None:
    owner = (case.get("classname") or (suites[-1] if suites else ""))[:MAX_LINE]
    name = case.get("name", "")
    children = {_tag(child): child for child in case}
    problem = children.get("failure", children.get("error"))
    collecting = problem is not None and problem.get("message") == "collection failure"  # pytest's.
    test = name if collecting else _id(owner, name)
    if problem is not None:
        report.fail(test).extend((problem.text or problem.get("message", "")).strip().split("\n", 200)[:200])
    elif "skipped" in children or case.get("status") in ("notrun", "disabled", "skipped"):
        report.add(test, TestState.NOT_RUN)
    else:
        report.add(test, TestState.PASSED)
