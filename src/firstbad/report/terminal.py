"""A result as lines for a terminal."""

from collections.abc import Iterator
from pathlib import PurePath

from firstbad.model import Commit, Outcome, Status, counted, short
from firstbad.report import overview
from firstbad.report.figures import first_few, movement
from firstbad.report.messages.next_steps import revert_verdict
from firstbad.report.safe import log_text
from firstbad.result import Result, Step

# The most lines of a block, and rows of a list. The first with which the answer fits one screen is taken.
_ROOMS = ((24, 20), (14, 10), (10, 10), (8, 5), (6, 3), (4, 2), (3, 1))
MOST_NOTES = 5
MOST_OPTIONS = 4


def render(result: Result) -> str:
    for block, rows in _ROOMS:
        sections = (
            _verdict(result, rows),
            _runs(result, rows),
            _failure(result, block),
            _changes(result, block, rows),
            _next(result),
            _checklist(result),
            _footer(result, min(rows, MOST_NOTES)),
        )
        text = log_text("\n\n".join(filter(None, map("\n".join, sections))))
        if text.count("\n") < overview.MOST_LINES:
            break
    return text


def _named(commit: Commit) -> str:
    if commit.id is not None:
        return f"{'the files now' if commit.id == 'now' else f'checkpoint {commit.id}'}  {commit.subject}"
    return f"{commit.sha[:12]}  {commit.subject}  ({commit.author})"


def _verdict(result: Result, most: int) -> Iterator[str]:
    yield f"{result.status}: {result.summary}"
    suspects = result.suspects[:most]
    rows = [(overview.role(result).lower(), result.culprit), ("parent", result.parent)]
    rows += [("maybe" if overview.is_fix(result) else "suspect", commit) for commit in suspects]
    if result.status is not Status.FOUND and not suspects:
        rows += [("good", result.good), ("bad", result.bad)]
    yield from (f"  {role:8}{_named(commit)}" for role, commit in rows if commit)
    if result.culprit and result.culprit.label not in (None, result.culprit.subject):
        yield "Prompt"
        yield from _indented(result.culprit.label or "", most)
    if len(result.candidates) > len(suspects):
        yield f"  and {len(result.candidates) - len(suspects):,} more"
    for further in result.more[:most]:
        what = (*further.tests[:3], *([movement(further.metric)] if further.metric else ()))
        yield f"  also    {_named(further.culprit)}: {', '.join(what)}"
    if result.more[most:]:
        yield f"  and {len(result.more) - most:,} more in the report"
    if result.metric:
        yield f"  {result.metric.name} went {movement(result.metric)}"


def _runs(result: Result, most: int) -> Iterator[str]:
    by_commit: dict[str, list[Step]] = {}
    for step in result.confirmation:
        by_commit.setdefault(short(step.sha), []).append(step)
    by_commit = {title.replace("`", ""): runs for title, runs in overview.drift_runs(result)} or by_commit
    if by_commit:
        yield "Answers" if result.judged_by == "person" else "Confirming runs" if result.culprit else "Runs"
    for name, steps in list(by_commit.items())[: max(most, 2)]:
        outcomes = [step.outcome for step in steps]
        tally = ", ".join(f"{outcomes.count(kind)} {kind}" for kind in Outcome if kind in outcomes)
        yield f"  {name}  {' '.join(outcomes) if len(outcomes) <= 8 else tally}"


def _failure(result: Result, most: int) -> Iterator[str]:
    tests = [] if result.metric else overview.unnamed_tests(result)
    step = overview.unnamed_step(result)
    if (output := overview.failure(result, most)) or tests or step:
        yield "Failure before the fix" if overview.is_fix(result) and result.culprit else "Failure"
        yield from _indented(output, most)
    if tests or step:
        yield f"  {overview.failing_label(result)}: {first_few(tests, 3, str) or f'the step {step}'}"


def _changes(result: Result, most: int, rows: int) -> Iterator[str]:
    yield from (
        f"{title}: {text.replace('`', '')}" for title, text in overview.packages(result, min(rows, 3))
    )
    in_view = overview.hunks_in_view(result, 2 if rows > 5 else 1)
    for hunk in in_view:
        inside, remark = hunk.function and f" in {hunk.function}", overview.hunk_remark(result, hunk)
        yield f"{overview.hunk_title(result, hunk)}: {overview.place(hunk)}{inside}{remark and f' ({remark})'}"
        yield from _indented(overview.diff_of(result, hunk, most), most)
    if result.diff and not (in_view and result.diff.count("\n@@") == result.diff.count("diff --git") == 1):
        yield "What the turn changed"
        yield from _indented(result.diff, most)
    if result.pictures:
        yield f"Pictures: {result.pictures.changed_pixels:,} pixels differ, see {result.pictures.difference}"


def _next(result: Result) -> Iterator[str]:
    if step := overview.next_step(result):
        yield f"Next: {' '.join(step)}"
    # A terminal has no folds. Once a commit or a release is named, the one step is enough.
    if not ((result.culprit and result.culprit.id is None) or overview.proved_drift(result)):
        yield from (f"      {option}" for option in overview.other_options(result)[:MOST_OPTIONS])
    if revert := overview.revert_to_tell(result):
        yield f"Revert, tried in a scratch tree: {revert_verdict(revert, result)}."


def _checklist(result: Result) -> Iterator[str]:
    if items := overview.checklist(result):
        yield overview.checklist_title(result)
    yield from (f"  [ ] {overview.label(item)} {item.target}: {item.reason}" for item in items)


def _footer(result: Result, most: int) -> Iterator[str]:
    yield from (f"Note: {note}" for note in result.notes[:most])
    if result.notes[most:]:
        yield f"The report has {counted(len(result.notes) - most, 'more note')}."
    where = f" Report, predicate and logs: {PurePath(result.predicate).parent}" if result.predicate else ""
    made = counted(len(result.steps), "answer" if result.judged_by == "person" else "run")
    yield f"{made} in {result.seconds:.1f} s.{where}"


def _indented(text: str, most: int) -> Iterator[str]:
    lines = text.rstrip().splitlines()
    yield from (f"  {line}" for line in lines[:most])
    if len(lines) > most:
        yield f"  ... {counted(len(lines) - most, 'more line')}"
