"""Cuts output and diffs down to the lines that matter."""

import re
from collections.abc import Collection, Mapping, Sequence

_TROUBLE = re.compile(r"(?i)error\b|\bfail|\bfatal\b|\bpanic|\bassert|exception\b|\bexpected\b")
CHATTER = re.compile(
    r"\s*(Requirement already|Collecting |Downloading |Installing |Successfully |Using cached|\[notice\]|Obtaining "
    r"|Building wheel|Created wheel|Stored in dir|Preparing .*metadata|Getting requirements|Looking in ind"
    r"|Attempting uninstall|Found existing inst|Uninstalling |ERROR: pip's dependency|\S+ \S+ requires \S+.*, but you"
    r"|WARNING: (Running pip|You are using pip)|DEPRECATION: |npm (warn|WARN|notice)"
    r"|Processing \S+\.(whl|gz)|WARNING: Location |━+ |go: downloading |Compiling \S+ v\d)"
)
_WORD = re.compile(r"[^\W\d]\w*")
_MISSING = re.compile(r"(?:attribute|name|argument) '(\w+)'")
_PLACE = re.compile(r"""(?<![^\s"'(])([^\s"'():]{1,300}\.\w{1,8})(?:", line |:)(\d{1,7})""")
_HUNK_HEADER = re.compile(r"@@ -\S+ \+(\d+)")
NOT_INSTALLED = re.compile(
    r"No module named|Cannot find (module|package)|: (command )?not found$", re.MULTILINE
)
_COMMENT = re.compile(r".\s*(# |//|/?\* )")
_ALL_WELL = re.compile(r"(?i)\b(0|no) (errors?|fail\w*)\b|(\.\.\. ?|: )(ok|passed)$|^\s*(ok|pass(ed)?)\b")
_DIFF_START = re.compile(r"--- \S|\d+(,\d+)?[acd]\d+(,\d+)?$")
DIFFERS = re.compile(
    r"(?:E )?\s*(?:[-+](?![-+])|<(?= )|(?i:expected|received|actual|got|want|left|right)\s*:"
    r"|At index|First diff)|>(?= \S)"
)


def is_trouble(line: str) -> bool:
    return bool(_DIFF_START.match(line) or (_TROUBLE.search(line) and not _ALL_WELL.search(line)))


def most_telling(lines: Sequence[str], most: int) -> list[str]:
    """In their order. The line that differs may stand far down in a long comparison."""
    errors = [at for at, line in enumerate(lines) if is_trouble(line)]
    differing = [at for at, line in enumerate(lines) if DIFFERS.match(line)]
    others = [at for at, line in enumerate(lines) if not CHATTER.match(line.removeprefix("E "))]
    wanted = [*errors[:2], *differing[: most // 2], *others[:3], *errors[2:4], *errors[-1:], *others]
    return [lines[at] for at in sorted(list(dict.fromkeys([*wanted, *range(len(lines))]))[:most])]


def is_distinctive(name: str) -> bool:
    """Such as `flag_value` or `flagValue`: no plain word, which could mean anything."""
    return bool(re.search(r"[a-z0-9]_[a-z]|[a-z][A-Z]|[A-Z]_[A-Z]", name)) and not name.endswith("Error")


def names_in(error: str) -> set[str]:
    return {*filter(is_distinctive, _WORD.findall(error)), *_MISSING.findall(error)}


def places_in(output: str) -> dict[str, set[int]]:
    """The line numbers that it gives for each path."""
    found: dict[str, set[int]] = {}
    for line in output.replace("\\", "/").split("\n"):
        for path, number in () if "Warning: " in line else _PLACE.findall(line[:1000]):
            found.setdefault(path.removeprefix("./"), set()).add(int(number))
    return found


def traceback_in(places: Mapping[str, set[int]], path: str) -> list[int]:
    """The output may give a file's name alone, or the path of an installed copy."""
    installed = f"-packages/{path.removeprefix('src/')}"
    named = (it for it in places if f"/{path}".endswith(f"/{it}") or it.endswith((f"/{path}", installed)))
    return sorted({number for it in named for number in places[it]})


def short_diff(diff: str, most: int, error: str = "", traceback: Collection[int] = ()) -> str:
    """Context goes first, then comments.

    Of a long change, the lines around those numbered in `traceback` stay, then those that `error` names, or the start.
    """
    lines = diff.split("\n")
    if len(lines) <= most:
        return diff
    removed, added = (
        [at for at, line in enumerate(lines) if line[:1] == sign and line[1:].strip()] for sign in "-+"
    )
    changed = len(removed) + len(added)
    if changed > most:
        removed, added = (
            [at for at in side if not _COMMENT.match(lines[at])] or side for side in (removed, added)
        )
    if changed <= most:
        context = (at for at, line in enumerate(lines) if not line.startswith("@@") and line[1:].strip())
        kept = list(dict.fromkeys([*removed, *added, *context]))[:most]
        return "\n".join(lines[at] for at in sorted(kept))
    names = names_in(error)
    for side in (removed, added):
        side.sort(key=lambda at: names.isdisjoint(_WORD.findall(lines[at])))
    if passed := [at for at, number in _new_numbers(lines).items() if number in traceback]:
        added.sort(key=lambda at: min(abs(at - it) for it in passed))
    kept = removed[: max((most - 1) // 3, most - 1 - len(added))]
    kept += added[: most - 1 - len(kept)]
    apart = added if passed else []  # Lines from far apart must not read as neighbours.
    while kept and len(_with_gaps(lines, kept, apart)) >= most:
        kept.pop()
    # A diff that was cut before does not tell how long it is.
    count = "" if any(line.startswith("…") for line in lines) else f"{changed - len(kept):,} "
    return "\n".join([*_with_gaps(lines, kept, apart), f"… {count}more changed lines"])


def _with_gaps(lines: Sequence[str], kept: Sequence[int], marked: Sequence[int]) -> list[str]:
    """The kept lines, and a sign between two that have some of `marked` left out between them."""
    rows: list[str] = []
    for at in sorted({*kept, *marked}):
        if at in kept or rows[-1:] != ["…"]:
            rows.append(lines[at] if at in kept else "…")
    return rows[:-1] if rows[-1:] == ["…"] else rows


def _new_numbers(lines: Sequence[str]) -> dict[int, int]:
    """The number in the new file of each added line, by its place in the diff."""
    numbers, number = {}, 1
    for at, line in enumerate(lines):
        if header := _HUNK_HEADER.match(line):
            number = int(header[1])
        elif line.startswith("+"):
            numbers[at] = number
        number += line.startswith(("+", " "))
    return numbers
