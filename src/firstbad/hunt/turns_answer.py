"""Puts a search's answer in terms of turns, prompts and rewinds."""

import shlex
from dataclasses import replace

from firstbad.checkpoints import log
from firstbad.checkpoints.log import Checkpoint
from firstbad.git import history, snapshot_changes
from firstbad.hunt.turns_line import NOW, TurnLine
from firstbad.model import Commit, Outcome, Status, counted, short
from firstbad.report.messages.checkpoints import clean_label, one_line
from firstbad.result import Result

MAX_DIFF = 20_000


def reword(result: Result, line: TurnLine) -> Result:
    if result.status is Status.FOUND and result.culprit and result.parent:
        return _found(result, line, result.culprit, result.parent)
    if result.status is Status.BAD_PASSES and not result.metric:
        passing = "the files as they stand" if line.ends_now else name_of(line.commits[-1])
        runs = counted(len(result.confirmation or result.steps), "run")
        return replace(
            result,
            summary=f"Nothing to bisect: the check passed {runs} on {passing}.",
            next_steps=(
                "If it fails only in your own folder, look at ignored files: no checkpoint holds them.",
                *result.next_steps,
            ),
        )
    if result.status is Status.GOOD_FAILS:
        return _good_fails(result, line)
    if result.status is Status.RANGE:
        return _range(result, line)
    return result


def name_of(commit: Commit) -> str:
    if commit.id == NOW:
        return "the files as they stand"
    return f"checkpoint {commit.id}" if commit.id else f"commit {short(commit.sha)}"


def _found(result: Result, line: TurnLine, culprit: Commit, parent: Commit) -> Result:
    point = line.points[culprit.sha]
    compare = f"git diff {parent.sha[:12]} {culprit.sha[:12]}"
    diff = snapshot_changes.patch(line.worktree, parent.sha, culprit.sha)
    if len(diff) > MAX_DIFF:
        diff = f"{diff[:MAX_DIFF].rpartition(chr(10))[0]}\n… cut short; `{compare}` shows all of it.\n"
    steps = [f"Read the change: `{compare}`."]
    if parent.id:
        steps.append(f"Go back to just before it: `firstbad rewind {parent.id}`.")
        has_later_work = culprit != line.commits[-1] or not line.ends_now
        if has_later_work and result.revert and result.revert.outcome is Outcome.FAIL:
            steps.append("Taking back that change alone is not enough: the check still fails.")
        elif has_later_work and (result.revert is None or result.revert.applies):
            only = f"firstbad rewind --only {point.id}"
            steps.append(f"Or take back that change alone and keep later work: `{only}`.")
    if result.predicate:
        steps.append(f"Or fix it in place, until `{result.predicate}` passes.")
    summary = _blame(point, parent)
    if unseen := _no_longer_recorded(result, line, point, parent):
        shown = clean_label(unseen[0])
        summary += f" That is uncertain: checkpoints stop holding `{shown}` there, and the check may need it."
        steps.insert(0, f"Rule that out first: search again with `--overlay {shlex.quote(shown)}`.")
    if result.judged_by == "person":
        summary += " A person judged each step."
    return replace(result, summary=summary, next_steps=tuple(steps), diff=diff)


def _no_longer_recorded(result: Result, line: TurnLine, point: Checkpoint, parent: Commit) -> list[str]:
    """Files that became ignored or too large. To a scratch tree, that looks as if the turn deleted them."""
    worktree = line.worktree
    held = set(history.list_files(worktree.repo, line.commits[-1].sha))
    guilty = {hunk.path for hunk in result.hunks}
    return [
        change.path
        for change in snapshot_changes.differences(worktree, parent.sha, point.sha)
        if not change.is_submodule
        and (not guilty or change.path in guilty)
        and (
            change.path in point.left_out
            or (change.path not in held and (worktree.root / change.path).exists())
        )
    ]


def _blame(point: Checkpoint, parent: Commit) -> str:
    where = f"checkpoint {point.id}" if point.id != NOW else f"since {name_of(parent)}"
    prompt = _quoted(point.label)
    if parent.id is None:
        return f"It broke before any recorded turn, between {name_of(parent)} and checkpoint {point.id}."
    if point.rivals:
        prompts = " or ".join([prompt, *map(_quoted, point.rivals)])
        return f"One of several turns that overlapped broke it ({where}), and which is uncertain: {prompts}."
    if point.unended:
        return (
            f"The turn {prompt} probably broke it ({where}). That is uncertain: "
            "only one end of the turn was recorded, so other edits may be mixed in."
        )
    if point.kind == log.BETWEEN:
        return f"No turn broke it: the edits between turns did ({where})."
    return f"{'The turn' if point.kind == log.TURN else 'The change'} {prompt} broke it ({where})."


def _good_fails(result: Result, line: TurnLine) -> Result:
    first = name_of(line.commits[0])
    if line.starts_earliest:
        summary = f"The earliest checkpoint ({line.commits[0].id}) fails too, so no recorded turn broke it."
        older = "Start from the last commit with `--good HEAD`, or search commits without `--checkpoints`."
    else:
        summary = f"The good end, {first}, fails too."
        older = "Choose an earlier `--good`, or search commits without `--checkpoints`."
    outside = "If it passed then, look at what no checkpoint holds: installed dependencies and services."
    built = "If the check needs a build or another ignored file, add `--setup` or `--overlay`."
    return replace(result, summary=summary, next_steps=(older, built, outside))


def _range(result: Result, line: TurnLine) -> Result:
    suspects = [commit for commit in line.commits if commit.sha in result.candidates]
    before = line.commits[line.commits.index(suspects[0]) - 1]
    named = ", ".join(f"{_quoted(commit.subject)} ({commit.id})" for commit in suspects[:5])
    more = f" and {len(suspects) - 5} more" if len(suspects) > 5 else ""
    back = (f"Go back to just before them: `firstbad rewind {before.id}`.",) if before.id else ()
    return replace(
        result,
        summary=f"Checkpoints that could not be tested hide the culprit. It is one of {named}{more}.",
        next_steps=(f"Read their changes: `git diff {before.sha[:12]} {suspects[-1].sha[:12]}`.", *back),
    )


def _quoted(prompt: str) -> str:
    return f"“{one_line(prompt, 200).replace('`', '')}”"
