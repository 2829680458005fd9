"""Each way that a search can end, in words: what happened, and what to do now."""

import re
from collections.abc import Sequence

from firstbad.errors import Unsupported
from firstbad.git import history
from firstbad.hunt import evidence
from firstbad.hunt.missing_command import refuse_command_that_no_commit_has
from firstbad.hunt.session import Session
from firstbad.model import Observation, Outcome, Status, counted, short
from firstbad.request import CommandCheck
from firstbad.result import Result, Step
from firstbad.search.descent import Flip, Hidden

VERBS = {Outcome.PASS: "passes", Outcome.FAIL: "fails", Outcome.SKIP: "cannot be tested"}


def listed(tests: Sequence[str]) -> str:
    shown = ", ".join("`" + test.replace("`", "'") + "`" for test in tests[:2])
    return shown if len(tests) <= 2 else f"{shown} and {len(tests) - 2} more"


def found(
    session: Session, flip: Flip, runs: Sequence[Observation], tests: Sequence[str], newly_added: bool
) -> Result:
    culprit, parent = session.describe_all([flip.culprit, flip.parent])
    name, what = short(culprit.sha), listed(tests) or "the check"
    each = session.options.confirm
    proof = f"it failed {counted(each, 'fresh run')} and its parent passed {each}"
    next_steps = [f"Revert {name}, or fix forward with the predicate as the failing test."]
    if newly_added:
        summary = f"{name} added {what}, failing since it was added: {proof}."
        file = tests[0].partition("::")[0]
        path = file if history.file_size(session.store, session.bad, file) is not None else "PATH"
        next_steps.append(
            f"The fault may be older than the test: `--overlay {path}` runs it on earlier commits."
        )
    elif flip.together:
        summary = f"The merge {name} broke {what}: its parents each pass, and break only together; {proof}."
    else:
        summary = f"{name} broke {what}: {proof}."
    if narrowed := next((seen.verdict.narrowed for seen in runs if seen.verdict.narrowed), ""):
        session.note(f"The search and the confirmation ran {narrowed}.")
    return session.result(
        Status.FOUND,
        summary,
        next_steps=tuple(next_steps),
        culprit=culprit,
        parent=parent,
        confirmation=tuple(map(Step.of, runs)),
        tests=tuple(tests),
        merge=flip.merge,
        failure=next((seen.verdict.excerpt for seen in runs if seen.sha == culprit.sha), ""),
    )


def hidden(session: Session, stretch: Hidden, runs: Sequence[Observation]) -> Result:
    skips = (
        seen
        for seen in session.observations
        if seen.outcome is Outcome.SKIP and seen.sha in stretch.candidates
    )
    reasons = list(dict.fromkeys(seen.verdict.reason for seen in skips))
    return session.result(
        Status.RANGE,
        f"The culprit is one of {counted(len(stretch.candidates), 'commit')}: {short(stretch.passing)} passes, "
        f"{short(stretch.failing)} fails, and those between cannot be tested ({'; '.join(reasons[:3])}).",
        next_steps=(
            "Read these commits, or make them testable with `--setup` or `--overlay` and search "
            f"`--good {short(stretch.passing)} --bad {short(stretch.failing)}`.",
        ),
        candidates=stretch.candidates,
        confirmation=tuple(map(Step.of, runs)),
    )


def flaky(session: Session, sha: str, runs: Sequence[Observation] = ()) -> Result:
    runs = runs or [
        seen for seen in session.observations if seen.sha == sha and evidence.reading(session, seen)
    ]
    failures = sum(seen.outcome is Outcome.FAIL for seen in runs)
    return session.result(
        Status.FLAKY,
        f"The check is flaky, so nobody is named: at {short(sha)} it failed {failures} of "
        f"{counted(len(runs), 'run')} ({failures / len(runs):.0%}) with the same code.",
        next_steps=(
            "Tighten the reproduction: fix random seeds, clocks and test order, run the one test alone, "
            "or loop it inside the command until a failure is certain.",
            _cost_of_flaky(session, failures, runs),
        ),
        confirmation=tuple(map(Step.of, runs)),
    )


def bad_passes(session: Session, runs: Sequence[Observation]) -> Result:
    _defer_to_executor(session, session.request.hints.ci_failed)
    unseen = 1 - 0.05 ** (1 / len(runs))  # The highest rate that passes so many runs one time in twenty.
    asked = session.request.hints.tests
    what = f"did not fail {listed(asked)} in" if asked else "passed"
    in_ci = ", although CI failed there" if session.request.hints.ci_failed else ""
    next_steps = [
        f"So few runs cannot rule out a race: failure rates up to {unseen:.0%} could pass them all. "
        "Look harder with `--repeat 100`, then search with `--flaky`.",
    ]
    if in_ci:
        next_steps.append(
            "Re-run the CI job. If it fails again, look for what its machine has that this one lacks."
        )
    elif (
        session.good
        and session.good != session.bad
        and history.is_ancestor(session.store, session.bad, session.good)
    ):
        next_steps.insert(0, "The ends look swapped: the good commit is newer than the bad one.")
    elif isinstance(session.request.check, CommandCheck) and not session.request.line:
        next_steps.append(
            "Only committed files are tested. For uncommitted work, use `--overlay` or `--checkpoints`."
        )
    return session.result(
        Status.BAD_PASSES,
        f"Nothing to bisect: the bad end {short(session.bad)} {what} {counted(len(runs), 'run')}{in_ci}.",
        next_steps=tuple(next_steps),
        confirmation=tuple(map(Step.of, runs)),
    )


def good_fails(session: Session, runs: Sequence[Observation]) -> Result:
    refuse_command_that_no_commit_has(session, runs)
    _defer_to_executor(session, True)
    return session.result(
        Status.GOOD_FAILS,
        f"The good end {short(runs[0].sha)} fails too, so no commit since then is to blame: "
        "the environment drifted, or the fault is older.",
        next_steps=(
            "Look for what changed outside the repository: an unpinned dependency, a tool, a service or the date.",
            _tree_is_bare(session) + "If the fault may be older, leave out `--good` to search further back.",
        ),
        confirmation=tuple(map(Step.of, runs)),
    )


def nothing_passes(session: Session, runs: Sequence[Observation]) -> Result:
    refuse_command_that_no_commit_has(session, runs)
    _defer_to_executor(session, True)
    failing = [seen for seen in runs if seen.outcome is Outcome.FAIL]
    if runs and not failing:
        return untestable_end(session, runs[0])
    summary = (
        f"No good commit was found: none of the {counted(len(runs), 'earlier commit')} tried passes, "
        "so the environment drifted or the check never passed."
        if runs
        else f"{short(session.bad)} fails and is the only commit in this clone: there is none to compare with."
    )
    reasons = [
        f"Some could not be tested: {seen.verdict.reason}." for seen in runs if seen.outcome is Outcome.SKIP
    ]
    advice = _tree_is_bare(session) + "If you know a commit that passes, give it as `--good`."
    return session.result(Status.GOOD_FAILS, summary, next_steps=(advice, *reasons[:1]))


def base_fails(session: Session, base: Observation) -> Result:
    return session.result(
        Status.GOOD_FAILS,
        f"The merge base {short(base.sha)} fails too: the fault is older, and was mended on the good end's branch.",
        next_steps=(
            f"Bring that fix over, or find the fault with `--bad {short(base.sha)}` and no `--good`.",
        ),
        confirmation=(Step.of(base),),
    )


def swapped_ends(session: Session) -> Result:
    return session.result(
        Status.GOOD_FAILS,
        f"The good end is newer than the bad end, which is their merge base and fails: the fault was mended "
        f"after {short(session.bad)}.",
        next_steps=("To find the commit that mended it, swap the ends and put `!` before the command.",),
    )


def untestable_end(session: Session, seen: Observation) -> Result:
    _defer_to_executor(session, True)
    older = "good end" if session.good in (seen.sha, None) else "ends' merge base"
    end = "bad end" if seen.sha == session.bad else older
    ways = "`--setup` or `--env`" if seen.sha == session.bad else "another `--good`, `--setup` or `--overlay`"
    return session.result(
        Status.UNSUPPORTED,
        f"The {end} {short(seen.sha)} cannot be tested: {seen.verdict.reason}.",
        next_steps=(f"Its log is `{seen.log}`. Make it testable with {ways}.",),
    )


def unsupported(session: Session, error: Unsupported) -> Result:
    return session.result(Status.UNSUPPORTED, error.cause, next_steps=error.next_steps)


def incomplete(session: Session, reason: str) -> Result:
    candidates = tuple(session.candidates)
    if not candidates and session.good:
        candidates = session.graph(session.good, session.bad).between([], session.bad)
    left = f", with {counted(len(candidates), 'suspect')} left and none confirmed" if candidates else ""
    return session.result(
        Status.INCOMPLETE,
        f"{reason}{left}.",
        next_steps=("Run the same command with `--resume`: no finished run is repeated.",),
        candidates=candidates,
    )


def _cost_of_flaky(session: Session, failures: int, runs: Sequence[Observation]) -> str:
    from firstbad.hunt.flaky import advice

    commits = len(session.graph(session.good, session.bad).parents) if session.good else 100
    seconds = sum(seen.seconds for seen in runs) / len(runs)
    return advice(failures, len(runs), max(commits, 1), session.options.confidence, seconds)


def _tree_is_bare(session: Session) -> str:
    root = session.repo.root
    if root and re.search(rf"{re.escape(str(root))}(?![\w.-])", session.executor.command):
        return "The command has a full path into your checkout, which is the same at every commit: make it relative. "
    if isinstance(session.request.check, CommandCheck) and not session.options.setup:
        return "A scratch tree holds only committed files: if the command needs a build or an install, add `--setup`. "
    return ""


def _defer_to_executor(session: Session, applies: bool) -> None:
    """What a replay left out is the likelier reason for ends that show no flip."""
    if applies and (refusal := session.executor.refusal()):
        raise refusal
