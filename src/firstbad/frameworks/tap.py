"""The Test Anything Protocol, as `prove`, bats, tape and others write it.

A test goes by its description, never by its number, which changes as tests are added.
"""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from firstbad.frameworks.common.framework import Framework
from firstbad.frameworks.common.ids import MAX_DEPTH, NESTING, split_titles
from firstbad.frameworks.common.injection import MAX_NAMES, RECORD_NARROWED, Injection, Selection, shims
from firstbad.frameworks.common.javascript import SCRIPTS
from firstbad.frameworks.common.layout import SourceLayout
from firstbad.frameworks.common.lines import indent, slashed
from firstbad.frameworks.common.results import EVERYWHERE, Results, skipped_for
from firstbad.frameworks.common.symptoms import before_stack, symptom_of
from firstbad.model import TestState

_FILES = (".t", ".bats", ".sh", ".pl", ".py", ".rb", ".lua", ".sql", ".c", *SCRIPTS)
_POINT = re.compile(r"((?: {4})*)(ok|not ok)(?: \d+)?(?: -)?(?: (.*))?")
_PLAN = re.compile(r"1\.\.(\d{1,9})(?: #.*)?")
_DIRECTIVE = re.compile(r"(?i)(?:^| )# (?:(skip|todo)|time=|timeout after|in \d+ ?m?s).*| \{$")
_BATS_TIME = re.compile(r" in \d+ms(?= # |$)")
_PROVE_FILE = re.compile(r"(?:\[[\d:]+\] )?(\S+\.\w+) \.{2,}(?: (ok\b|skipped:).*)?")
_PROVE_SUMMARY = re.compile(r"(\S+) +\(Wstat: (\d+) .*Failed: (\d+)\)")
# What Perl's test modules write to standard error, which is all that a plain `prove` shows.
_PERL_FAILURE = re.compile(r"((?: {4})*)# +Failed test(?: '(.*)'| at .*)?")
_PERL_PLACE = re.compile(r" at (\S+) line \d+")
_WHERE = re.compile(
    r"[# ]*(?:\(?(?:in test file|from function|in file) |at[: ]|stack:|Failed test|Looks like|Subtest:"
    r"|(?:tests|pass|fail) +\d+$)"
)


@dataclass
class _Point:
    depth: int
    names: list[str]  # Its subtests' and its own. Empty ones are dropped at the end.
    state: TestState
    detail: list[str] = field(default_factory=list)
    is_group: bool = False  # A named test inside it failed.


def read(lines: Sequence[str]) -> Results:
    results = Results()
    by_tape = any(line.startswith("# pass  ") for line in lines)
    by_prove = any(line.startswith("Files=") for line in lines)
    complaints = _by_perl_place(lines)
    for file, ending, output in _by_file(lines) if by_prove else [("", "", list(lines))]:
        plans = [int(plan[1]) for line in output if (plan := _PLAN.fullmatch(line))]
        if not file and not plans:
            continue  # Other tools print "ok" too.
        points = _nested(_points(output, by_tape))
        said = complaints.pop(file, []) if file else output
        described = _nested(_perl_failures(said))
        unnamed = _add(results, file, points or described, described)
        if plans and sum(plans) == sum(point.depth == 0 for point in points) and not unnamed:
            results.listed.add(file or EVERYWHERE)
        if ending == "skipped:":
            results.add(file, TestState.SKIPPED)
        if ending == "ok" and not points:
            results.unfailed.add(file)
        if file and TestState.FAILED in unnamed:
            results.fail(file).extend(said)
    if by_prove:
        last_words = _by_perl_place(lines)
        for file in _died(lines):
            results.fail(file).extend(last_words.pop(file, ()))
    return results


def _died(lines: Sequence[str]) -> Iterator[str]:
    """Files that did not load, or did not keep to their plan."""
    file = ""
    for line in lines:
        if summary := _PROVE_SUMMARY.fullmatch(line):
            file = slashed(summary[1])
        if file and (
            line.startswith("  Parse errors:") or (summary and summary[2] != "0" and summary[3] == "0")
        ):
            yield file


def _by_perl_place(lines: Sequence[str]) -> dict[str, list[str]]:
    """Standard error is not in step with prove's headings, so go by the file that each message names."""
    messages: dict[str, list[str]] = {}
    message: list[str] = []
    for previous, line in pairwise(["", *lines]):
        if place := _PERL_PLACE.search(line):
            message = messages.setdefault(slashed(place[1]), [])
            message.extend([previous] if _PERL_FAILURE.fullmatch(previous) else ())
        if place or line.lstrip().startswith("#    "):
            message.append(line)
    return messages


def _by_file(lines: Sequence[str]) -> list[tuple[str, str, list[str]]]:
    files: list[tuple[str, str, list[str]]] = [("", "", [])]
    for line in lines:
        if heading := _PROVE_FILE.fullmatch(line):
            files.append((slashed(heading[1]), heading[2], []))
        elif line.startswith(("Test Summary Report", "Files=")):
            files.append(("", "", []))
        else:
            files[-1][2].append(line)
    return files


def _points(lines: Sequence[str], by_tape: bool) -> Iterator[_Point]:
    """Tape's points are assertions such as "should be equal". Their test's name is in a comment."""
    timed = all(_BATS_TIME.search(line) for line in lines if _POINT.fullmatch(line))
    comment = ""
    detail: list[str] = []
    braces: list[_Point] = []  # Test2 writes a subtest's result before its contents.
    for line in lines:
        found = _POINT.fullmatch(_BATS_TIME.sub("", line) if timed else line)
        if found and line != "ok":  # That is prove's last word on a file.
            text, detail = found[3] or "", []
            directive = _DIRECTIVE.search(text)
            name = re.sub(r"\\([\\#])", r"\1", text[: directive.start()] if directive else text).strip()
            state = TestState.PASSED if found[2] == "ok" else TestState.FAILED
            state = skipped_for(directive[0]) if directive and directive[1] else state
            point = _Point(min(indent(line) // 4, MAX_DEPTH), [comment or name], state, detail)
            if text.endswith(" {"):
                braces.append(point)
            else:
                yield point
        elif braces and line.strip() == "}":
            yield braces.pop()
        elif by_tape and line.startswith("# "):
            comment, detail = line[2:], []
        elif line.strip() not in ("---", "...") and not _PLAN.fullmatch(line.strip()):
            detail.append(line)


def _perl_failures(lines: Sequence[str]) -> Iterator[_Point]:
    detail: list[str] = []
    for line in lines:
        if found := _PERL_FAILURE.fullmatch(line):
            detail = []
            yield _Point(
                min(indent(line) // 4, MAX_DEPTH), [(found[2] or "").strip()], TestState.FAILED, detail
            )
        elif line.lstrip().startswith("#  "):
            detail.append(line.lstrip()[1:])


def _nested(points: Iterator[_Point]) -> list[_Point]:
    """A subtest's own point follows those inside it."""
    done: list[_Point] = []
    for point in points:
        for inner in reversed(done):
            if inner.depth <= point.depth:
                break
            point.is_group |= inner.state is TestState.FAILED and bool(inner.names[-1])
            inner.names.insert(0, point.names[-1])
        done.append(point)
    return done


def _add(results: Results, file: str, points: list[_Point], described: list[_Point]) -> set[TestState]:
    """Returns the states, other than a pass, of tests that have no name to go by."""
    details = {tuple(point.names): point.detail for point in described}
    unnamed = set()
    for point in points:
        if len(point.names) <= point.depth:
            continue  # Its subtest never ended.
        if not point.names[-1]:
            if point.state is not TestState.FAILED or not point.depth:  # One further in is its subtest's.
                unnamed.add(point.state)
            continue
        test = "::".join(filter(None, (file, NESTING.join(filter(None, point.names)))))
        results.add(test, point.state)
        if point.is_group:
            results.groups.add(test)
        elif point.state is TestState.FAILED:
            results.fail(test).extend(details.pop(tuple(point.names), point.detail))
    return unnamed - {TestState.PASSED}


def _inject(selection: Selection) -> Injection:
    """The protocol has no way to select tests, but bats has."""
    tests, verbose = selection.tests, {"HARNESS_VERBOSE": "1"}
    by_bats = all(test.files and all(file.endswith(".bats") for file in test.files) for test in tests)
    if not (selection.narrow and by_bats and len(tests) <= MAX_NAMES):
        return Injection(variables=verbose)
    names = "|".join(re.sub(r"[\\^$.*+?()[{|]", r"\\\g<0>", test.id) for test in tests)
    body = f'set -- --filter {shlex.quote(f"^({names})$")} "$@"; {RECORD_NARROWED}'
    return Injection(shims=shims(body, "bats"), variables=verbose)


FRAMEWORK = Framework(
    name="tap",
    rank=90,
    read=read,
    symptom=lambda lines: symptom_of(
        "", (line.lstrip("# ") for line in before_stack(lines) if not _WHERE.match(line))
    ),
    split=lambda test: split_titles(test, _FILES),
    layout=SourceLayout(_FILES, r"""["'`] *NAME *["'`]|\bsubtest NAME\b"""),
    claims=lambda test, source: test.partition("::")[0].endswith(".t"),
    inject=_inject,
)
