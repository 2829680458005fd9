"""The folded part of a comment: all that the first screen had no room for."""

from pathlib import PurePath
from typing import NamedTuple

from firstbad.model import counted
from firstbad.report import overview, safe
from firstbad.report.markdown import evidence, screen
from firstbad.report.markdown.context import Context, link
from firstbad.report.markdown.layout import bullets, folded, left_out, paragraphs, section
from firstbad.result import Bump, Drift, Result

MOST = 3  # Folds. Each takes a line of the first screen.


class Sizes(NamedTuple):
    """How much of each list and block to show."""

    lines: int
    hunks: int
    items: int
    steps: int


# The first with which the comment is short enough for GitHub is taken.
SIZES = (Sizes(40, 10, 60, 200), Sizes(16, 3, 30, 40), Sizes(6, 1, 10, 0))


def folds(result: Result, context: Context, room: screen.Room, sizes: Sizes) -> list[str]:
    notes = [note for note in result.notes if note not in screen.notes_in_view(result, room)]
    steps = overview.other_options(result)[:10]
    is_cut = overview.failure(result, room.failure) != overview.failure(result, sizes.lines)
    more = {
        "Other options": bullets(map(safe.sentence, steps)),
        "Failure in full": safe.block(result.failure, lines=sizes.lines) if is_cut else "",
        "Changes": _changes(result, context, room, sizes),
        "Versions": _versions(result, sizes.items),
        "Chart": evidence.chart_of(result) if sizes.steps and not room.chart else "",
        "Other commits": evidence.further(result, context) if result.more[min(room.rows, 3) :] else "",
        counted(len(notes), "note"): bullets(safe.sentence(note) for note in notes[: sizes.items]),
    }
    titles = ", ".join(title.lower() for title, body in more.items() if body)
    sections = paragraphs(*(section(title, body) for title, body in more.items()))
    unlisted = left_out(
        len(result.blast_radius) - len(overview.checklist(result, room.items)), "blast radius item"
    )
    return [
        folded(f"More: {titles}", sections and paragraphs(sections, unlisted)),
        folded("Reproduce", _reproduce(result, context)),
        evidence.step_log(result, context, sizes.steps) if sizes.steps else "",
    ]


def _changes(result: Result, context: Context, room: screen.Room, sizes: Sizes) -> str:
    in_view, hunks = overview.hunks_in_view(result, room.hunks), overview.hunks(result)
    rest = [hunk for hunk in hunks if hunk not in in_view or hunk.diff.count("\n") >= room.diff]
    turn = result.diff and (in_view or result.diff.count("\n") >= room.diff)
    return paragraphs(
        *(screen.hunk(hunk, result, context, sizes.lines) for hunk in rest[: sizes.hunks]),
        left_out(len(rest) - sizes.hunks, "hunk"),
        paragraphs("**All that the turn changed**", safe.block(result.diff, "diff", lines=sizes.lines * 4))
        if turn
        else "",
    )


def _versions(result: Result, most: int) -> str:
    changes: list[Bump | Drift] = [*result.drift, *result.bumps]
    changes.sort(key=lambda change: not change.proved)
    listing = bullets(safe.sentence(overview.moved(change)) for change in changes[:most])
    return paragraphs(listing, left_out(len(changes) - most, "version")) if changes[1:] else ""


def _reproduce(result: Result, context: Context) -> str:
    command = f"The command: {safe.code(result.command, 300)}"
    if not result.command or " -- " in result.reproduce:  # That line already ends with it.
        command = ""
    elif "\n" in result.command.strip():
        command = safe.block(result.command, "sh", lines=20)
    script = ""
    if result.predicate:
        path = PurePath(result.predicate).name if context.repository_url else result.predicate
        script = link(safe.code(path, 500), context.artifact_url)
        script += " runs the same test in a checkout, and works with `git bisect run`."
    search = result.reproduce and safe.block(result.reproduce, "sh", lines=20, width=2000)
    return paragraphs(search, command, script)
