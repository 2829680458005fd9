"""Puts a result in terms of turns, prompts and rewinds."""

import shlex
from dataclasses import dataclass, replace

from firstbad.model import Commit, Outcome, Status, counted, short
from firstbad.report.figures import first_few, listed, what_ran
from firstbad.report.messages.checkpoints import clean_label, one_line
from firstbad.result import Result

NOW = "now"  # The id of the files as they stand, when no checkpoint holds them.
MAX_DIFF = 20_000


@dataclass(frozen=True)
class SearchedLine:
    commits: tuple[Commit, ...]  # Oldest first.
    ends_now: bool  # The bad end is the files as they stand.
    starts_earliest: bool


@dataclass(frozen=True)
class GuiltyTurn:
    prompts: tuple[str, ...]  # More than one when turns overlapped.
    is_turn: bool
    between_turns: bool
    unended: bool
    diff: str
    unrecorded: str | None  # A file that checkpoints stop holding there.


def name_of(commit: Commit) -> str:
    if commit.id == NOW:
        return "the files as they stand"
    return f"checkpoint {commit.id}" if commit.id else f"commit {short(commit.sha)}"


def without_culprit(result: Result, line: SearchedLine) -> Result:
    if result.status is Status.BAD_PASSES and not result.metric:
        passing = "the files as they stand" if line.ends_now else name_of(line.commits[-1])
        runs = counted(len(result.confirmation or result.steps), "run")
        summary = f"Nothing to bisect: {_what(result)} passed {runs} on {passing}."
        ignored = "If it fails only in your own folder, look at ignored files: no checkpoint holds them."
        return replace(result, summary=summary, next_steps=(ignored, *result.next_steps))
    if result.status is Status.GOOD_FAILS:
        return _good_fails(result, line)
    return _range(result, line) if result.status is Status.RANGE else result


def with_culprit(result: Result, line: SearchedLine, turn: GuiltyTurn) -> Result:
    culprit, parent, diff = result.culprit, result.parent, turn.diff
    assert culprit
    assert parent
    compare = f"git diff {parent.sha[:12]} {culprit.sha[:12]}"
    if len(diff) > MAX_DIFF:
        diff = f"{diff[:MAX_DIFF].rpartition(chr(10))[0]}\n… cut short; `{compare}` shows all of it.\n"
    what, steps = _what(result), [f"Read the change: `{compare}`."]
    if parent.id:
        steps.append(f"Go back to just before it: `firstbad rewind {parent.id}`.")
        has_later_work = culprit != line.commits[-1] or not line.ends_now
        if has_later_work and result.revert and result.revert.outcome is Outcome.FAIL:
            steps.append(f"Taking back that change alone does not mend {what}.")
        elif has_later_work and (result.revert is None or result.revert.applies):
            steps.append(
                f"Or take back that change alone and keep later work: `firstbad rewind --only {culprit.id}`."
            )
    if result.predicate:
        steps.append(f"Or fix it in place, until `{result.predicate}` passes.")
    summary = _blame(turn, culprit, parent, what)
    if turn.unrecorded:
        shown = clean_label(turn.unrecorded)
        summary += f" That is uncertain: checkpoints stop holding `{shown}` there, and {what} may need it."
        steps.insert(0, f"Rule that out first: search again with `--overlay {shlex.quote(shown)}`.")
    if result.judged_by == "person":
        summary += " A person judged each step."
    return replace(result, summary=summary, next_steps=tuple(steps), diff=diff)


def _blame(turn: GuiltyTurn, culprit: Commit, parent: Commit, what: str) -> str:
    where = f"checkpoint {culprit.id}" if culprit.id != NOW else f"since {name_of(parent)}"
    prompts = " or ".join(map(_quoted, turn.prompts))
    if parent.id is None:
        return f"A change before any recorded turn broke {what}, between {name_of(parent)} and {where}."
    if len(turn.prompts) > 1:
        return (
            f"One of several turns that overlapped broke {what} ({where}), and which is uncertain: {prompts}."
        )
    if turn.unended:
        return (
            f"The turn {prompts} probably broke {what} ({where}). That is uncertain: "
            "only one end of the turn was recorded, so other edits may be mixed in."
        )
    if turn.between_turns:
        return f"No turn broke {what}: the edits between turns did ({where})."
    return f"{'The turn' if turn.is_turn else 'The change'} {prompts} broke {what} ({where})."


def _good_fails(result: Result, line: SearchedLine) -> Result:
    if line.starts_earliest:
        earliest = f"The earliest checkpoint ({line.commits[0].id})"
        summary = f"{earliest} fails too, so no recorded turn broke {_what(result)}."
        older = "Start from the last commit with `--good HEAD`, or search commits without `--checkpoints`."
    else:
        summary = f"The good end, {name_of(line.commits[0])}, fails too."
        older = "Choose an earlier `--good`, or search commits without `--checkpoints`."
    outside = "If it passed then, look at what no checkpoint holds: installed dependencies and services."
    built = "If the command needs a build or another ignored file, add `--setup` or `--overlay`."
    return replace(result, summary=summary, next_steps=(older, built, outside))


def _range(result: Result, line: SearchedLine) -> Result:
    suspects = [commit for commit in line.commits if commit.sha in result.candidates]
    before = line.commits[line.commits.index(suspects[0]) - 1]
    named = first_few(suspects, 5, lambda commit: f"{_quoted(commit.subject)} ({commit.id})")
    back = (f"Go back to just before them: `firstbad rewind {before.id}`.",) if before.id else ()
    return replace(
        result,
        summary=f"Checkpoints that could not be tested hide what broke {_what(result)}. It is one of {named}.",
        next_steps=(f"Read their changes: `git diff {before.sha[:12]} {suspects[-1].sha[:12]}`.", *back),
    )


def _what(result: Result) -> str:
    if result.judged_by == "person":
        return "it"
    if result.metric:
        return listed([result.metric.name])
    return "the picture" if result.pictures else what_ran(result.tests, result.step, result.command)


def _quoted(prompt: str) -> str:
    return f"“{one_line(prompt, 200).replace('`', '')}”"
