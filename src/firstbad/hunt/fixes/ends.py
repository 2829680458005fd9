"""Prove that the newer end runs the test and passes, and make the failing end one of its ancestors."""

import re
from dataclasses import replace

from firstbad import conclusions
from firstbad.conclusions import End, Proof
from firstbad.errors import Cause
from firstbad.explain.files import is_test
from firstbad.frameworks.common.symptoms import LOAD
from firstbad.git import history
from firstbad.hunt.ends import try_given_good
from firstbad.hunt.modes.mode import Mode
from firstbad.hunt.proof.whole_command import whole_run
from firstbad.hunt.runs.session import Session
from firstbad.hunt.runs.target import Answer, Target
from firstbad.judges.settings import ByTests
from firstbad.model import Outcome
from firstbad.report.errors import search as errors
from firstbad.report.messages import fixes as messages
from firstbad.result import Step
from firstbad.sandbox.shell import scripts_of, words_of
from firstbad.search.line import Line


def prove_mended(mode: Mode, target: Target) -> Target | Answer:
    session, good = mode.session, target.good
    assert good
    if not target.failure.tests and (path := _not_written_yet(session, target)):
        return Answer(target, conclusions.TestNotWritten(path))
    if unloaded := _hiding_the_test(session, target):
        rest = target.without(unloaded)
        if not rest.failure.tests:
            run = Step.of(session.runs_at(target.bad)[0])
            return Answer(target, conclusions.TestDoesNotLoad(unloaded[0], run))
        session.note(messages.left_out_unloaded(unloaded))
        target = rest
    target, outcome = try_given_good(mode, target, good)
    if outcome is not Outcome.PASS and not _lacks_test(session, good):
        return Answer(target, mode.no_better(target, good, End.GOOD) or _not_passing(session, good, outcome))
    reached = _reach_ancestor(mode, target, good)
    if isinstance(reached, Answer) or outcome is Outcome.PASS:
        return reached
    return _before_test_went(mode, reached)


def _not_written_yet(session: Session, target: Target) -> str | None:
    """A test or script that the command names, and that only the good end has."""
    assert target.good
    command = session.executor(target).command
    words = (word.partition("::")[0].removeprefix("./") for word in words_of(command))
    for path in (*scripts_of(command), *filter(is_test, words)):
        at_bad, at_good = (history.file_size(session.store, sha, path) for sha in (target.bad, target.good))
        if at_bad is None and at_good is not None and path not in session.runner.overlay.paths:
            return path
    return None


def _hiding_the_test(session: Session, target: Target) -> list[str]:
    """Files that do not load at the bad end, where that is not the bug: a test in them is named, or they are newer."""
    command, overlaid = session.executor(target).command, session.runner.overlay.paths
    newer = {*overlaid, *(path.removesuffix(".py").replace("/", ".") for path in overlaid)}
    return [
        file
        for file, symptom in target.failure.symptoms
        if symptom.phase == LOAD
        and file in target.failure.tests
        and (file in newer or re.search(rf"{re.escape(file)}(::|\.(?!py\b))\w", command))
    ]


def _lacks_test(session: Session, sha: str) -> bool:
    return any(seen.verdict.cause is Cause.TEST_GONE for seen in session.runs_at(sha)[-1:])


def _not_passing(session: Session, sha: str, outcome: Outcome) -> conclusions.Conclusion:
    runs = [Step.of(seen) for seen in session.runs_at(sha) if seen.outcome is outcome]
    if outcome is Outcome.SKIP and runs:
        return conclusions.UntestableEnd(End.GOOD, runs[-1])
    return conclusions.NotMended(sha, proof=Proof(tuple(runs[-2:])))


def _reach_ancestor(mode: Mode, target: Target, good: str) -> Target | Answer:
    """A release's branch has commits of its own, so the search starts where it left the good end's."""
    session = mode.session
    if session.graph(target).reaches(target.bad):
        return target
    bases = history.merge_bases(session.store, good, target.bad)
    if not bases:
        raise errors.no_history_in_common(good, target.bad)
    if bases == [good]:
        return Answer(target, conclusions.EndsSwapped())
    tested = {base: mode.test_end(target, base, End.BASE) for base in bases}
    if base := next((sha for sha in bases if tested[sha] is Outcome.FAIL), None):
        session.note(messages.from_merge_base(target.bad, base))
        return replace(target, bad=base)
    runs = [Step.of(seen) for seen in session.runs_at(bases[0])]
    if tested[bases[0]] is Outcome.SKIP and runs:
        return Answer(target, conclusions.UntestableEnd(End.BASE, runs[-1]))
    return Answer(target, conclusions.BasePasses(bases[0], proof=Proof(tuple(runs[-1:]))))


def _before_test_went(mode: Mode, target: Target) -> Target | Answer:
    """The good end lacks the test, or skips it. It was mended before that, or not at all, or has a new name."""
    session = mode.session
    line, outcomes, present = Line(session.mainline(target)), {target.bad: Outcome.FAIL}, dict[str, Outcome]()
    while picks := line.choose(present):
        sha = picks[0]
        outcomes[sha] = mode.test_end(target, sha, End.GUESS)
        if outcomes[sha] is not Outcome.SKIP:
            present[sha] = Outcome.PASS
        else:
            present[sha] = Outcome.FAIL if _lacks_test(session, sha) else Outcome.SKIP
    last, gone = (line.shas[at] for at in line.bounds(present))
    if outcomes[last] is Outcome.PASS:
        session.note(messages.test_gone_later(target.failure.tests, last, gone))
        return replace(target, good=last)
    if renamed := _renamed(mode, target, last, gone):
        session.note(messages.renamed(target.failure.tests, renamed.failure.tests, gone))
        return prove_mended(mode, renamed)
    return Answer(
        target, conclusions.TestGone(last, gone, proof=Proof((Step.of(session.runs_at(gone)[-1]),)))
    )


def _renamed(mode: Mode, target: Target, last: str, gone: str) -> Target | None:
    """Tests that begin to fail in just the hunted way at the commit where the hunted ones go."""
    session = mode.session
    if session.options.flaky or gone == target.good:
        return None
    before, after = (whole_run(session, target, sha).verdict for sha in (last, gone))
    hunted = [before.symptoms[test] for test in target.failure.tests if test in before.symptoms]
    tests = [
        test for test in after.failed if test not in before.failed and after.symptoms.get(test) in hunted
    ]
    if not tests:
        return None
    failure = replace(target.failure, symptoms=tuple((test, after.symptoms[test]) for test in tests))
    moved = replace(target, bad=gone, judge=ByTests(gone, target.narrowed, find_fix=True), failure=failure)
    return moved.hunting_first_of(tests)
