"""From a conclusion to the `Result`, with the report's words, and into the output folder."""

import re
from collections.abc import Callable
from dataclasses import replace

from firstbad import conclusions
from firstbad.conclusions import Conclusion, Found, Incomplete, Range
from firstbad.git import history
from firstbad.hunt import storing
from firstbad.hunt.excerpts import excerpt_for
from firstbad.hunt.modes.mode import Mode
from firstbad.hunt.runs.session import Session
from firstbad.hunt.runs.target import Answer, Target
from firstbad.model import Status
from firstbad.predicate import script
from firstbad.report.answers import Circumstances, words_for
from firstbad.report.messages import search as messages
from firstbad.report.reproduce import reproduce_line
from firstbad.report.safe import redact
from firstbad.report.shortening import NOT_INSTALLED
from firstbad.result import FurtherCulprit, Odds, Result

SUSPECTS_DESCRIBED = 20
_NO_FLIP = (
    conclusions.GoodFails,
    conclusions.NotMended,
    conclusions.NothingPasses,
    conclusions.UntestableEnd,
    conclusions.FailsOtherwise,
)


def result_of(mode: Mode, answer: Answer) -> Result:
    session, target = mode.session, answer.target
    conclusion = _or_refusal(session, target, answer.conclusion)
    proof, command = conclusion.proof, session.executor(target).command
    tests = target.failure.tests if proof.tests is None else proof.tests
    candidates = (
        conclusion.candidates if isinstance(conclusion, Range | Incomplete | conclusions.FailedBefore) else ()
    )
    failure = excerpt_for(session, target.bad, conclusion, tests)
    words = words_for(conclusion, _circumstances(mode, target, conclusion, tests, failure))
    read = (
        *session.runs_at(target.bad),
        *session.runs_at(conclusion.culprit if isinstance(conclusion, Found) else ""),
    )
    for note in (*words.notes, *(unread for seen in read for unread in seen.verdict.unread)):
        session.note(note)
    result = Result(
        conclusion.status,
        words.summary,
        words.next_steps,
        good=session.describe([target.good])[0] if target.good else None,
        bad=session.describe([target.bad])[0],
        candidates=candidates,
        suspects=session.describe(candidates[:SUSPECTS_DESCRIBED]),
        confirmation=proof.runs,
        tests=tests,
        failure=failure,
        step=target.failure.step or "",
        command=redact(command, session.runner.secrets),
        judged_by=mode.judged_by,
        metric=proof.metric,
        odds=_with_sides_exchanged(proof.odds) if proof.odds and target.finds_fix else proof.odds,
        pictures=proof.pictures,
        direction="fix" if target.finds_fix else "break",
    )
    if not isinstance(conclusion, Found):
        return result
    culprit, parent = session.describe([conclusion.culprit, conclusion.parent])
    return replace(
        result, culprit=culprit, parent=parent, merge=conclusion.merge, more=further_culprits(session, answer)
    )


def further_culprits(session: Session, answer: Answer) -> tuple[FurtherCulprit, ...]:
    assert isinstance(answer.conclusion, Found)
    more = []
    for each in answer.conclusion.more:
        culprit, parent = session.describe([each.culprit, each.parent])
        more.append(
            FurtherCulprit(culprit, parent, each.proof.tests or (), each.proof.runs, each.proof.metric)
        )
    return tuple(more)


def store(mode: Mode, answer: Answer, result: Result, finish: Callable[[Result], Result] | None) -> Result:
    """With its predicate, and the runs and notes up to now."""
    session, target, request = mode.session, answer.target, mode.session.request
    executor, repeats = session.executor(target), mode.repeats(answer)
    how = (request, executor, session.runner.overlay, target.failure, target.judge)
    written = repeats is not None and script.write(session.out, *how, repeats)
    if repeats and not written:
        session.note(messages.NO_PREDICATE)
    good, bad = (
        target.in_order(result.parent, result.culprit) if result.culprit else (result.good, result.bad)
    )
    proved = result.status in (Status.FOUND, Status.RANGE)
    result = replace(
        result,
        steps=tuple(mode.step(target, seen) for seen in session.dispatcher.observations),
        predicate=str(session.out / script.FILE_NAME) if written else None,
        notes=tuple(dict.fromkeys((*session.notes, *executor.notes(proved), *result.notes))),
        reproduce="" if request.line else redact(reproduce_line(request, good, bad), session.runner.secrets),
        seconds=round(session.dispatcher.seconds, 3),
    )
    result = finish(result) if finish else result
    storing.write_result(result, session.out, with_page=True)
    return result


def _with_sides_exchanged(odds: Odds) -> Odds:
    """The mode takes the commit that fails more often for the culprit. Of a fix, that is the parent."""
    return replace(odds, culprit=odds.parent, parent=odds.culprit)


def _or_refusal(session: Session, target: Target, conclusion: Conclusion) -> Conclusion:
    """What a replay left out is the likelier reason for ends that show no flip."""
    passed_unlike_ci = isinstance(conclusion, conclusions.BadPasses) and session.request.hints.ci_failed
    refusal = (
        session.executor(target).refusal() if passed_unlike_ci or isinstance(conclusion, _NO_FLIP) else None
    )
    return conclusions.Refused(refusal) if refusal else conclusion


def _circumstances(
    mode: Mode, target: Target, conclusion: Conclusion, tests: tuple[str, ...], failure: str
) -> Circumstances:
    session, good, bad, root = mode.session, target.good, target.bad, mode.session.repo.root
    swapped = (
        conclusion.status is Status.BAD_PASSES
        and good not in (None, bad)
        and history.is_ancestor(session.store, *target.in_order(bad, str(good)))
    )
    names_checkout = root and re.search(
        rf"{re.escape(str(root))}(?![\w.-])", session.executor(target).command
    )
    return Circumstances(
        session.request,
        bad,
        tests,
        len(session.observations),
        mode.judged_by == "person",
        swapped,
        bool(names_checkout),
        target.failure.step or "",
        redact(session.executor(target).command, session.runner.secrets),
        bool(NOT_INSTALLED.search(failure)),
    )
