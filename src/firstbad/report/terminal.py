"""A result as lines for a terminal."""

from collections.abc import Iterator
from pathlib import PurePath

from firstbad.model import Commit, Outcome, Status, counted, short
from firstbad.report.figures import movement
from firstbad.report.messages.next_steps import revert_verdict
from firstbad.report.safe import log_text
from firstbad.result import Result, Step

BLAST_ITEMS_SHOWN = 10
DIFF_LINES_SHOWN = 40


def render(result: Result) -> str:
    sections = (
        list(section(result)) for section in (_verdict, _runs, _failure, _changes, _blast_radius, _footer)
    )
    return log_text("\n\n".join("\n".join(lines) for lines in sections if lines))


def _named(commit: Commit) -> str:
    if commit.id is not None:
        return f"{'the files now' if commit.id == 'now' else f'checkpoint {commit.id}'}  {commit.subject}"
    return f"{commit.sha[:12]}  {commit.subject}  ({commit.author})"


def _verdict(result: Result) -> Iterator[str]:
    yield f"{result.status}: {result.summary}"
    rows = [("culprit", result.culprit), ("parent", result.parent)]
    rows += [("suspect", commit) for commit in result.suspects]
    if result.status is not Status.FOUND and not result.suspects:
        rows += [("good", result.good), ("bad", result.bad)]
    yield from (f"  {role:8}{_named(commit)}" for role, commit in rows if commit)
    if result.culprit and result.culprit.label not in (None, result.culprit.subject):
        yield "Prompt"
        yield from _indented(result.culprit.label or "")
    if len(result.candidates) > len(result.suspects):
        yield f"  and {len(result.candidates) - len(result.suspects):,} more"
    for further in result.more:
        yield f"  also    {_named(further.culprit)}: {', '.join(further.tests[:3])}"
    if result.metric:
        yield f"  {result.metric.name} went {movement(result.metric)}"


def _runs(result: Result) -> Iterator[str]:
    by_commit: dict[str, list[Step]] = {}
    for step in result.confirmation:
        by_commit.setdefault(step.sha, []).append(step)
    if by_commit:
        yield "Answers" if result.judged_by == "person" else "Confirming runs" if result.culprit else "Runs"
    for sha, steps in by_commit.items():
        outcomes = [step.outcome for step in steps]
        tally = ", ".join(f"{outcomes.count(kind)} {kind}" for kind in Outcome if kind in outcomes)
        yield f"  {short(sha)}  {' '.join(outcomes) if len(outcomes) <= 8 else tally}"


def _failure(result: Result) -> Iterator[str]:
    if result.failure.strip():
        yield "Failure"
        yield from _indented(result.failure)


def _changes(result: Result) -> Iterator[str]:
    for bump in result.bumps[:BLAST_ITEMS_SHOWN]:
        yield f"Dependency {bump.package}: {bump.before or 'none'} -> {bump.after or 'none'} ({bump.path})"
    for hunk in result.hunks[:BLAST_ITEMS_SHOWN]:
        yield f"Guilty hunk {hunk.path}:{hunk.start}-{hunk.end} {hunk.function}".rstrip()
        yield from _indented(hunk.diff)
    if result.diff:
        yield "What the turn changed"
        yield from _indented(result.diff)
    if result.revert:
        yield f"Revert, tried in a scratch tree: {revert_verdict(result.revert, result)}."
    if result.pictures:
        yield f"Pictures: {result.pictures.changed_pixels:,} pixels differ, see {result.pictures.difference}"


def _blast_radius(result: Result) -> Iterator[str]:
    if result.blast_radius:
        yield "Blast radius"
    yield from (f"  {item.target}: {item.reason}" for item in result.blast_radius[:BLAST_ITEMS_SHOWN])
    if len(result.blast_radius) > BLAST_ITEMS_SHOWN:
        yield f"  and {len(result.blast_radius) - BLAST_ITEMS_SHOWN} more in the report"


def _footer(result: Result) -> Iterator[str]:
    yield from (f"Next: {step}" for step in result.next_steps)
    yield from (f"Note: {note}" for note in result.notes)
    where = f" Report, predicate and logs: {PurePath(result.predicate).parent}" if result.predicate else ""
    made = counted(len(result.steps), "answer" if result.judged_by == "person" else "run")
    yield f"{made} in {result.seconds:.1f} s.{where}"


def _indented(text: str) -> Iterator[str]:
    lines = text.rstrip().splitlines()
    yield from (f"  {line}" for line in lines[:DIFF_LINES_SHOWN])
    if len(lines) > DIFF_LINES_SHOWN:
        yield f"  ... {counted(len(lines) - DIFF_LINES_SHOWN, 'more line')}"
