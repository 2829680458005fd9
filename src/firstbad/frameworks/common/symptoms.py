"""How a test failed, in a form that is the same from run to run."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import islice, takewhile

from firstbad.model import Symptom

LOAD, SETUP, TEARDOWN = "load", "setup", "teardown"
ASSERTION, PANIC, TIMEOUT = "AssertionError", "panic", "timeout"
MAX_SYMPTOMS = 200  # Of one run.
MAX_LINES = 8
MAX_WIDTH = 200

# Where GitHub checks a repository out.
WORKSPACE = (
    r"(?:/github/workspace|(?:\w:)?(?:/[\w.-]+){0,8}?/(?:_?work|__w|a)/(?P<name>[^/]{1,100})/(?P=name))/"
)
_WORD = r"""[^\s'"`,;()<>\[\]]"""
_HEX = "[0-9a-fA-F]"
_TEMP_FOLDERS = "(?:/tmp|/var/tmp|/var/folders|/dev/shm|/scratch)"  # The last is our image's.
_NEW_IN_EVERY_RUN = {
    "<tmp>": rf"(?<![\w.])(?:(?:/private)?{_TEMP_FOLDERS}|(?:/[\w.-]+){{1,8}}/_temp)/{_WORD}*"
    rf"|\b\w:[\\/]{_WORD}{{0,100}}?[\\/]_?[Tt]emp[\\/]{_WORD}*",
    "<id>": rf"(?<!{_HEX}){_HEX}{{8}}(?:[-_]{_HEX}{{4}}){{3}}[-_]{_HEX}{{12}}"
    rf"|(?<![^\W_])(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{{12,}}(?![^\W_])",
    "<address>": rf"\b0x{_HEX}{{7,}}\b|(?<=\w@)(?=[a-f]*\d)[0-9a-f]{{6,8}}\b",
    "<time>": r"(?:\d{4}[-/]\d\d[-/]\d\d[T _]|\b)\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?"
    r"|(?<![\d.])1[6-9]\d{8}(?:\d{3}){0,3}(?:\.\d+)?(?!\d)",
}
_INCIDENTAL = {
    "": rf"(?:file://)?(?<![\w.]){WORKSPACE}|(?<=<)(?:\w+\.|<locals>\.)+(?=\w+ (?:object|instance) at )",
    "<id>...": rf"\b{_HEX}{{8}}-[0-9a-f-]{{1,20}}\.\.\.[0-9a-f-]{{1,27}}",  # A UUID that pytest shortened.
    # One that is made from the commit, as by `git describe`, setuptools-scm or Versioneer.
    "<version>": r"(?<![\d.])\d{1,9}(?:\.\w{1,20}){1,5}(?:\+|\+\d+\.|-\d+-)g[0-9a-f]{7,40}(?:\.d\d{8}|[.-]dirty)?",
    **_NEW_IN_EVERY_RUN,
    "<port>": r"(?:(?<=localhost:)|(?<=\.0\.[01]:)|(?<=::1\]:)|(?<=::1:)|(?<=\b[Pp]ort[ =])"
    r"|(?<=\.0\.[01]', ))\d{4,5}\b",
    "<place>": rf"(?<!{_WORD}){_WORD}*?\.[A-Za-z]{{1,5}}(?::\d+){{1,2}}\b",
    "<number>": r"(?i:(?<=\bline )|(?<=\bpid[ =:])|(?<=\bpid: )|(?<=\bprocess )|(?<=\bgoroutine )|(?<=\bid=')"
    r"|(?<=\bthread-))\d+",
    "<duration>": r"(?<![\w.])(?:\d+\.\d+ ?(?:[nµum]?s|sec(?:ond)?s?)|\d+ ?[nµum]s)\b",
}
_RANDOM = r"(?<![^\W_])(?:[0-9a-f]{8,}|(?=(?:[A-Za-z]*\d){2})[A-Za-z\d]{6,})(?![^\W_])"
_VOLATILE = re.compile("|".join((*_NEW_IN_EVERY_RUN.values(), _RANDOM)))
_THROWN = re.compile(r"(?:Uncaught )?(?:[\w$]+[.$])*(\w*(?:Error|Exception|Failure))(?: \[\w+\])?(?::\s*|$)")
_FRAME = re.compile(r"at \S.*(?:\d|\))(?: \{)?$|❯ |(?:> *)?\d+ ?\|")


def normalised(text: str) -> str:
    """Without line numbers, times, addresses, temporary paths, ports, process ids and random ids."""
    return " ".join(_replaced(text, _INCIDENTAL).split())


def masked(name: str, is_constant: Callable[[str], bool]) -> str:
    """A part of a test's id, without the values that are new in every run."""
    return _VOLATILE.sub(
        lambda value: value[0] if is_constant(value[0]) else "<id>", re.sub(WORKSPACE, "", name)
    )


def symptom_of(kind: str, lines: Iterable[str]) -> Symptom:
    telling = islice(filter(str.strip, lines), MAX_LINES)
    return Symptom(kind, message="\n".join(normalised(line)[:MAX_WIDTH] for line in telling))


def before_stack(lines: Sequence[str]) -> list[str]:
    """The lines of a message that a stack trace or a quotation of the source follows."""
    return list(takewhile(lambda line: not _FRAME.match(line), filter(None, map(str.strip, lines))))


def thrown(lines: Sequence[str]) -> Symptom:
    """For `package.SomeError: message`, as JavaScript and Java print it."""
    first, *rest = before_stack(lines) or [""]
    named = _THROWN.match(first)
    return symptom_of(named[1], [first[named.end() :], *rest]) if named else symptom_of("", [first, *rest])


def _replaced(text: str, patterns: dict[str, str]) -> str:
    for mark, pattern in patterns.items():
        text = re.sub(pattern, mark, text)
    return text
