"""What the first screen of an answer holds. The comment, the terminal and the HTML page all ask here."""

import re
from collections import Counter
from collections.abc import Sequence

from firstbad.model import Outcome, Status, counted, short
from firstbad.report.figures import first_few
from firstbad.report.messages.next_steps import REVERT_CONFLICTS
from firstbad.report.shortening import most_telling, places_in, short_diff, traceback_in
from firstbad.result import BlastItem, Bump, Drift, Hunk, Result, Revert, Step

MOST_LINES = 50
MOST_ITEMS = 8
# By kind, in the order of evidence: the label, and how many of it the checklist may have.
_KINDS = {
    "also_broken": ("Also broken", 3),
    "test": ("Test", 1),
    "caller": ("Caller", 3),
    "importer": ("Importer", 2),
    "changed": ("Changed", 2),
    "release": ("Release", 1),
    "branch": ("Branch", 3),
    "later_commit": ("Later commit", 2),
    "owner": ("Owner", 1),
    "dependency": ("Dependency", 2),
    "co_change": ("Usually changes too", 1),
}
_FULL_ID = re.compile(r"[0-9a-f]{40}")
_OTHER_KIND = ("Other", 1)


def checklist(result: Result, most: int = MOST_ITEMS) -> list[BlastItem]:
    """Each kind gets one place before any gets a second."""
    counts: Counter[str] = Counter()
    places: dict[tuple[bool | str, str], tuple[int, int, BlastItem]] = {}
    for item in result.blast_radius:
        # A file that is both changed and a test needs looking at only once.
        key = (item.kind in ("changed", "test") or item.kind, item.target)
        room = most if is_fix(result) else _KINDS.get(item.kind, _OTHER_KIND)[1]
        if item.checklist and key not in places and counts[item.kind] < room:
            places[key] = (counts[item.kind], [*_KINDS, item.kind].index(item.kind), item)
            counts[item.kind] += 1
    chosen = sorted(places.values(), key=lambda place: place[:2])[:most]
    return [item for *_, item in sorted(chosen, key=lambda place: place[1])]


def label(item: BlastItem) -> str:
    return _KINDS.get(item.kind, _OTHER_KIND)[0]


def checklist_title(result: Result) -> str:
    return "Releases and branches" if is_fix(result) else "Blast radius"


def is_fix(result: Result) -> bool:
    return result.direction == "fix"


def role(result: Result) -> str:
    return "Fix" if is_fix(result) else "Culprit"


def hunks(result: Result) -> Sequence[Hunk]:
    """The proved first, then the likeliest."""
    return (result.hunks or result.changes) if result.culprit else ()


def hunks_in_view(result: Result, most: int) -> Sequence[Hunk]:
    """The packages that moved say more than the lines of their lock file."""
    first, rest = hunks(result)[:1], hunks(result)[1:most]
    unproved = {hunk.path for hunk in first if not hunk.proved}
    if any(bump.proved or unproved.intersection(bump.paths) for bump in result.bumps):
        return ()
    if is_fix(result):  # Its tests and its changelog are for the fold.
        return (*first, *(hunk for hunk in rest if hunk.path == first[0].path))
    if first and not first[0].proved:  # Beside a hunk with evidence, one with none only distracts.
        return (*first, *(hunk for hunk in rest if hunk.evidence or not first[0].evidence))
    return (*first, *(hunk for hunk in rest if hunk.proved))


def hunk_title(result: Result, hunk: Hunk) -> str:
    if not hunk.proved:
        return "Changed"
    return "The change that mends it" if is_fix(result) else "Guilty change"


def hunk_remark(result: Result, hunk: Hunk) -> str:
    """Why the first hunk is shown, and what it does not show."""
    if hunk is not hunks(result)[0]:
        return "" if hunk.proved else hunk.evidence
    together = len(result.hunks) > 1
    if hunk.proved:
        more = counted(len(result.hunks) - 1, "more hunk")
        if all(it.proved for it in result.hunks):
            return f"together with {more}" if together else ""
        # The line to mend is often in one of them, such as a new function that this hunk calls.
        return f"it was run with {more}: {first_few(result.hunks[1:], 2, place)}"
    among = (
        f"one of {len(result.hunks):,} hunks that were only run together"
        if together
        else "not run on its own"
    )
    if (decisive := [it for it in result.hunks if it.decisive])[1:]:
        among = f"one of {len(decisive):,} hunks {_extent(decisive)}: it fails with them and passes without"
    return "; ".join(filter(None, (hunk.evidence, among)))


def diff_of(result: Result, hunk: Hunk, most: int) -> str:
    # The failure before a fix has the parent's line numbers.
    numbers = [] if is_fix(result) else traceback_in(places_in(result.failure), hunk.path)
    return short_diff(hunk.diff, most, result.failure, numbers)


def _extent(some: Sequence[Hunk]) -> str:
    if (files := len({hunk.path for hunk in some})) > 1:
        return f"in {files:,} files"
    first, last = min(hunk.start for hunk in some), max(hunk.end for hunk in some)
    return f"in lines {first}-{last}" if first else "in this file"


def lines_of(hunk: Hunk) -> str:
    return "" if hunk.start < 1 else f"{hunk.start}-{hunk.end}" if hunk.end > hunk.start else str(hunk.start)


def place(hunk: Hunk) -> str:
    return ":".join(filter(None, (hunk.path, lines_of(hunk))))


def failure(result: Result, most: int) -> str:
    """Without the test's name on top, when the summary has said which one it is."""
    lines = result.failure.strip("\n").split("\n")
    heading = lines[:1] if lines[0] in result.tests else []
    body = lines[len(heading) :]
    if tuple(heading) == result.tests and lines[0] in result.summary:
        heading = []
    return "\n".join([*heading, *most_telling(body, most - len(heading))]).rstrip()


def unnamed_tests(result: Result) -> list[str]:
    """The failing tests that the summary does not name, unless the top of the excerpt does that."""
    tests = [test for test in result.tests if test not in result.summary]
    return [] if tests == [result.failure.partition("\n")[0]] else tests


def failing_label(result: Result) -> str:
    if result.status in (Status.BAD_PASSES, Status.UNSUPPORTED):  # Any excerpt is of something else.
        return "Searched for"
    verb = "Fails before the fix" if is_fix(result) else "Failing"
    return f"{verb} too" if any(test in result.summary for test in result.tests) else verb


def unnamed_step(result: Result) -> str:
    """The workflow's failing step, when there is no test to name and the summary leaves it out."""
    return "" if result.tests or f"`{result.step}`" in result.summary else result.step


def next_step(result: Result) -> Sequence[str]:
    """The sentences of the one step to take. Each release at fault has its own, and a turn is read and undone."""
    is_turn = result.culprit is not None and result.culprit.id is not None
    return result.next_steps[: max(len(proved_drift(result)), 2 if is_turn else 1)]


def revert_to_tell(result: Result) -> Revert | None:
    """The revert that was tried, unless the next step has said all there is to say of it."""
    is_told = any(REVERT_CONFLICTS in step for step in next_step(result))
    return None if is_told or is_fix(result) else result.revert


def other_options(result: Result) -> Sequence[str]:
    return result.next_steps[len(next_step(result)) :]


def proved_drift(result: Result) -> list[Drift]:
    return [drift for drift in result.drift if drift.proved and result.status is Status.GOOD_FAILS]


def drift_runs(result: Result) -> list[tuple[str, list[Step]]]:
    """The proof of a release, whose runs are all of one commit. Backticks mark code."""
    proved = proved_drift(result)
    titles = {Outcome.FAIL: "As released", Outcome.PASS: "Moved back"}
    if len(proved) == 1 and proved[0].before and proved[0].after:
        name, versions = _code(proved[0].name), (proved[0].after, proved[0].before)
        titles = {it: f"With {name} {_code(version)}" for it, version in zip(titles, versions, strict=True)}
    sides = (
        (title, [it for it in result.confirmation if it.outcome is side]) for side, title in titles.items()
    )
    return [(title, runs) for title, runs in sides if proved and runs]


def runs_of_today(result: Result) -> Sequence[Step]:
    """A search outside the repository runs the ends again with other releases, which is no flakiness."""
    if result.drift and result.status is Status.GOOD_FAILS:
        return list({step.sha: step for step in reversed(result.steps)}.values())
    return result.steps


def release(drift: Drift) -> str:
    return f"{drift.name} {_code(drift.after or '').strip('`')}".strip()


def packages(result: Result, most: int) -> list[tuple[str, str]]:
    """A title and a sentence for each line about packages and tools. Backticks mark code."""
    lines = [
        ("The package that mends it" if is_fix(result) else "Guilty package", moved(bump))
        for bump in result.bumps
        if bump.proved
    ]
    lines += [(f"Guilty {drift.kind}", _flip(drift)) for drift in result.drift if drift.proved]
    bumps: list[Bump | Drift] = [bump for bump in result.bumps if not bump.proved]
    drifts: list[Bump | Drift] = [drift for drift in result.drift if not drift.proved]
    if lines:
        others = len(lines[most:]) + len(bumps) + len(drifts)
        title, last = lines[:most][-1]
        rest = f" ({counted(others, 'other')} changed too)" if others else ""
        return [*lines[:most][:-1], (title, last + rest)]
    for title, some in (("Dependencies changed", bumps), ("Changed outside the repository", drifts)):
        if some:
            rest = f" and {len(some) - most:,} more" if some[most:] else ""
            lines.append((title, ", ".join(moved(it, with_file=False) for it in some[:most]) + rest))
    return lines


def moved(change: Bump | Drift, with_file: bool = True) -> str:
    before, after = (_code(version) if version else "" for version in (change.before, change.after))
    if isinstance(change, Drift):
        kind = "" if change.kind == "package" else f"{change.kind} "
        move = f"{before} → {after or 'absent'}" if before else f"now {after}"  # What it was is unknown.
        return f"{kind}{_code(change.name)} {move}"
    if change.before is None or change.after is None:
        move = f"added {after}" if change.before is None else f"removed {before}"
    else:
        move = f"{before or 'any version'} → {after or 'any version'}"
    return (
        f"{_code(change.package)} {move.strip()}" + f" in {', '.join(map(_code, change.paths))}" * with_file
    )


def _flip(drift: Drift) -> str:
    sides = (f"with {_code(version)}" if version else "without it" for version in (drift.before, drift.after))
    return f"{_code(drift.name)}: passes {next(sides)}, fails {next(sides)}"


def _code(text: str) -> str:
    return "`" + (short(text) if _FULL_ID.fullmatch(text) else text[:100]).replace("`", "'") + "`"
