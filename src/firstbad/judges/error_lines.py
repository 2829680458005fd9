"""What went wrong, in a few lines, when an output names no test and no diagnostic."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from firstbad.frameworks.common.excerpt import SEARCHED_LINES
from firstbad.frameworks.common.symptoms import normalised
from firstbad.model import Symptom

MAX_LINES = 8
SIMILAR = 0.8  # The share of their words that two spellings of one message have in common.

_CHATTER = re.compile(
    r"collect2: |\S+: error: linker command failed"
    r"|g?make(\[\d+\])?: |npm (error|ERR!|warn|WARN|notice)|> \S+@\S+ |error Command failed|info Visit "
    r"|ELIFECYCLE|(Error: )?Process completed|##\[|::endgroup::|Node\.js v\d|exit status \d|note: run with"
    r"|error: [Rr]ecipe .* failed|ninja: build stopped|\S+: (exit \d+ |FAIL code )|evaluation failed"
    r"|Requirement already|Collecting |Downloading |Installing |Successfully |Using cached|\[notice\]"
    r"|ERROR: pip's dependency|(?i:warning\b|deprecation\b)|\S+ \w+Warning: |\++ \w|at \S.*:\d+\)?$"
    r"|(?i:ok\b|pass(ed)?\b|.*(\.\.\.|:) ?(ok|passed)$)|.*\d%( ?[|\]].*)?$|[\W_]*$"
)
_ERROR = re.compile(
    r"(?<![\w/.-])(?<!\b0 )(?<!\b[Nn]o )(?:[\w.]{0,80}(?:Error|Exception)|(?i:errors?|fail(?:s|ed|ures?)?|fatal"
    r"|panic(?:ked)?|assertion|undefined reference"
    r"|mismatch|not found|not ok|no such|cannot|could not))(?![\w/-]|\.\w|[:=] ?0\b)"
)
_SIGNAL = re.compile(r"(Segmentation fault|Aborted|Killed|Bus error|Illegal instruction)( \(core dumped\))?$")
_DIFF_START = re.compile(r"--- \S+|\d+(,\d+)?[acd]\d+(,\d+)?$")
_LINKERS_PLACE = re.compile(r"^\S*\bld: |\(\.\w[\w.]*\+0x[0-9a-f]+\):")
_IN_DIFF = re.compile(r"[-+<>@\\ ]|$|\d+(,\d+)?[acd]\d")
_FRAME = re.compile(r' {2}File "(.*)", line \d+')
_NOT_OURS = re.compile(r"^<frozen|-packages[/\\]|[/\\]runpy\.py")
_ONLY_STARTS = re.compile(r"(raise SystemExit\(|[\w.]+\()?_?main\(")
_EXCEPTION = re.compile(r"[\w.]*[A-Z]\w*(: .*)?")
_VALUE = re.compile(
    r"""(?<!\w)'[^']*'|"[^"]*"|`[^`']*`|<\w+>|(?<![A-Za-z_])\d+|\b(?:got|was|actual|found):? \S+"""
)
_WORD = re.compile(r"\w[\w/-]*(?:\.\w+)*")
_STATEMENT = ">>> "  # Marks the source line of a traceback.


def of_output(lines: Sequence[str]) -> tuple[str, ...]:
    """An exception with its statement; else the lines that read as errors; else the last line."""
    lines = _relevant(lines)
    exception, after = _last_traceback(lines)
    if exception and not any(map(_is_error, _said(after))):
        return exception
    said = _said(lines)
    errors = list(dict.fromkeys(normalised(line) for line in said if _is_error(line)))
    if len(errors) > MAX_LINES:
        return tuple(sorted(errors)[:MAX_LINES])  # The same ones, in whatever order they come.
    return tuple(errors or map(normalised, said[-1:]))


def name_an_error(lines: Sequence[str]) -> bool:
    """False for a mere last line, which a run that failed sooner or later may print as well."""
    return any(line.startswith(_STATEMENT) or _is_error(line) for line in lines)


def exception_in(lines: Sequence[str]) -> Symptom | None:
    """When these error lines are Python's exception, after its statement if that is known."""
    if not (lines and _EXCEPTION.fullmatch(lines[-1]) and name_an_error(lines)):
        return None
    kind, _, message = lines[-1].partition(": ")
    statements = tuple(line.removeprefix(_STATEMENT) for line in lines if line.startswith(_STATEMENT))
    return Symptom(kind, message=message, statements=statements)


def are_in(wanted: Sequence[str], lines: Sequence[str]) -> bool:
    """Whether an output has all of these error lines, whatever else it has."""
    here = {normalised(line.strip()) for line in _relevant(lines)}
    return bool(wanted) and all(line.removeprefix(_STATEMENT) in here for line in wanted)


def alike(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether one check failed both times, though its message may have changed."""
    if not one or not other:
        return not one and not other
    if one[0].startswith(_STATEMENT) and other[0].startswith(_STATEMENT):
        return one[0] == other[0] or (": " in one[-1] and one[-1] == other[-1])
    if not name_an_error((*one, *other)):  # Only last lines, which may hold a version or a commit's id.
        one, other = ([re.sub(r"\S*\d\S*", "", line) for line in lines] for lines in (one, other))
    fewer, more = sorted((one, other), key=len)
    return all(any(_similar(line, candidate) for candidate in more) for line in fewer)


def _similar(one: str, other: str) -> bool:
    if _DIFF_START.fullmatch(one) and _DIFF_START.fullmatch(other):
        return one == other or not one.startswith("-")
    words = [_WORD.findall(_VALUE.sub(" ", line)) for line in (one, other)]
    files = [{word for word in some if "." in word} for some in words]
    if all(files) and not files[0] & files[1]:
        return False
    return SequenceMatcher(None, words[0], words[1]).ratio() >= SIMILAR


def _said(lines: Sequence[str]) -> list[str]:
    return [line for line in map(str.strip, lines) if not _CHATTER.match(line)]


def _is_error(line: str) -> bool:
    return bool(_ERROR.search(line) or _SIGNAL.search(line) or _DIFF_START.fullmatch(line))


def _relevant(lines: Sequence[str]) -> list[str]:
    return [_LINKERS_PLACE.sub("", line) for line in _without_diff_bodies(lines[-SEARCHED_LINES:])]


def _without_diff_bodies(lines: Sequence[str]) -> list[str]:
    """What differs from a golden file changes with every commit. That it differs does not."""
    kept, inside = [], False
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if inside and _IN_DIFF.match(line) and not line.startswith("--- "):
            continue
        start = _DIFF_START.match(line) if following.startswith(("+++ ", "< ", "> ")) else None
        inside = bool(start)
        kept.append(start[0] if start else line)
    return kept


def _last_traceback(lines: Sequence[str]) -> tuple[tuple[str, ...], Sequence[str]]:
    """Python's last exception, after the outermost statement that led to it. Also the lines that follow."""
    starts = [at for at, line in enumerate(lines) if line.startswith("Traceback (most recent")]
    statements: list[str] = []
    for at in range(starts[-1] + 1, len(lines)) if starts else ():
        line, frame = lines[at], _FRAME.match(lines[at - 1])
        if _EXCEPTION.fullmatch(line):
            return (*statements[:1], normalised(line)), lines[at + 1 :]
        is_ours = frame and line.startswith("    ") and not _NOT_OURS.search(frame[1])
        if is_ours and not _ONLY_STARTS.match(line.strip()):
            statements.append(_STATEMENT + normalised(line.strip()))
    return (), ()
