"""The part of a comment that is in view: the proof, the failure, the lines, a next step and the checklist."""

from typing import NamedTuple

from firstbad.model import Outcome, Status
from firstbad.report import overview, safe
from firstbad.report.figures import first_few
from firstbad.report.markdown import evidence
from firstbad.report.markdown.checklist import checklist
from firstbad.report.markdown.context import Context
from firstbad.report.markdown.layout import bullets, lines, paragraphs
from firstbad.report.messages.action_notes import WRITTEN_BY_FORK
from firstbad.report.messages.next_steps import revert_verdict
from firstbad.result import Hunk, Result


class Room(NamedTuple):
    """How much of each part is in view. The folds have the rest."""

    failure: int
    diff: int
    hunks: int
    rows: int
    items: int
    notes: int
    chart: bool = False


# The first with which the comment fits one screen is taken.
ROOMS = (
    Room(12, 14, 2, 10, 8, 3, chart=True),
    Room(12, 14, 1, 10, 8, 3, chart=True),
    Room(8, 12, 1, 10, 8, 2),
    Room(6, 10, 1, 5, 8, 1),
    Room(5, 7, 1, 3, 8, 1),
    Room(5, 6, 1, 2, 5, 0),
    Room(4, 5, 1, 1, 3, 0),
    Room(3, 3, 1, 1, 1, 0),
)


def parts(result: Result, context: Context, room: Room) -> list[str]:
    """In the order of reading, which is also the order of importance."""
    items = checklist(overview.checklist(result, room.items))
    notes = bullets(safe.sentence(note) for note in notes_in_view(result, room))
    return [
        _proof(result, context, room),
        _remarks(result, context),
        evidence.pictures(result, context),
        lines(_failure(result, room), _changes(result, context, room)),
        _next(result, context),
        evidence.further(result, context, min(room.rows, 3)),
        items and lines(f"#### {overview.checklist_title(result)}", items),
        notes and lines("#### Notes", notes),
    ]


def notes_in_view(result: Result, room: Room) -> tuple[str, ...]:
    """Once something is blamed, how the search went is detail."""
    is_named = (result.culprit and not overview.is_fix(result)) or overview.proved_drift(result)
    others = [note for note in result.notes if note != WRITTEN_BY_FORK]
    return () if is_named else tuple(others[: room.notes])


def hunk(shown: Hunk, result: Result, context: Context, most: int) -> str:
    place, numbers = safe.code(overview.place(shown)), overview.lines_of(shown)
    commit = result.parent if shown.diff.startswith("deleted file") else result.culprit
    if commit and commit.id is None:
        anchor = f"?plain=1#L{numbers.replace('-', '-L')}" if numbers else ""
        place = context.link(place, "blob", commit.sha, shown.path, anchor=anchor)
    inside = f" in {safe.code(shown.function, 100)}" if shown.function else ""
    remark = overview.hunk_remark(result, shown)
    heading = (
        f"**{overview.hunk_title(result, shown)}** {place}{inside}{remark and f' ({safe.text(remark)})'}"
    )
    return lines(heading, safe.block(overview.diff_of(result, shown, most), "diff", lines=most))


def _proof(result: Result, context: Context, room: Room) -> str:
    is_open = result.status in (Status.RANGE, Status.INCOMPLETE)
    suspects = evidence.suspects(result, context, room.rows) if is_open else ""
    if result.metric:
        return paragraphs(suspects, evidence.measurement(result, context, chart=room.chart))
    if result.status is Status.FOUND:
        return evidence.confirmation(result, context)
    return suspects or evidence.releases(result) or evidence.ends(result, context, max(room.rows, 2))


def _remarks(result: Result, context: Context) -> str:
    merged = result.merge and result.culprit and result.merge != result.culprit.sha
    looking = (
        "the lines that mend it" if overview.is_fix(result) else "the lines at fault and trying a revert"
    )
    sentences = (
        safe.sentence(WRITTEN_BY_FORK) if WRITTEN_BY_FORK in result.notes else "",
        f"It came in with the merge {context.sha(result.merge)}." if result.merge and merged else "",
        "A person judged each step." if result.judged_by == "person" else "",
        f"⏳ Still looking for {looking}." if context.explaining else "",
    )
    return " ".join(filter(None, sentences))


def _failure(result: Result, room: Room) -> str:
    tests, output = overview.unnamed_tests(result), overview.failure(result, room.failure)
    verb = overview.failing_label(result)
    named = f"**{verb}** {first_few(tests, 3, safe.code)}" if tests and not result.metric else ""
    named = named or ((step := overview.unnamed_step(result)) and f"**{verb}** the step {safe.code(step)}")
    return paragraphs(named, output and safe.block(output, lines=room.failure))


def _changes(result: Result, context: Context, room: Room) -> str:
    packages = [
        f"**{title}** {safe.sentence(text)}" for title, text in overview.packages(result, min(room.rows, 3))
    ]
    hunks = [hunk(shown, result, context, room.diff) for shown in overview.hunks_in_view(result, room.hunks)]
    if result.diff and not hunks:
        hunks = ["**What the turn changed**", safe.block(result.diff, "diff", lines=room.diff)]
    return paragraphs(*packages, lines(*hunks))


def _next(result: Result, context: Context) -> str:
    step = " ".join(map(safe.sentence, overview.next_step(result)))
    return " ".join(filter(None, (step and f"**Next:** {step}", _revert(result, context))))


def _revert(result: Result, context: Context) -> str:
    revert = overview.revert_to_tell(result)
    if revert is None:
        return ""
    outcome = revert.outcome if revert.applies else Outcome.FAIL
    sign = f"{evidence.SIGNS[outcome]} " if outcome else ""
    on = f" on {context.commit(result.bad)}" if result.bad else ""
    return f"A revert was tried{on}: {sign}{revert_verdict(revert, result)}."
