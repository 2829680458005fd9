"""Prove that the good end passes, or find one that does, and make it an ancestor of the bad end."""

from dataclasses import replace

from firstbad import conclusions
from firstbad.conclusions import End, Proof
from firstbad.errors import Cause
from firstbad.git import history
from firstbad.hunt.drift import signs
from firstbad.hunt.modes.missing_command import refuse_command_that_no_commit_has
from firstbad.hunt.modes.mode import Mode
from firstbad.hunt.proof.later_commits import between_symptoms
from firstbad.hunt.proof.own_workflows import edited_workflow
from firstbad.hunt.runs import evidence
from firstbad.hunt.runs.session import Session
from firstbad.hunt.runs.target import Answer, Target
from firstbad.model import Outcome, Phase, TestState
from firstbad.report.errors import search as errors
from firstbad.report.messages import search as messages
from firstbad.report.messages.proof import mended_since, never_passed, unsteady
from firstbad.result import Step
from firstbad.sandbox.run_request import Reuse
from firstbad.search.look_back import step_back


def prove_good(mode: Mode, target: Target) -> Target | Answer:
    if target.good is None:
        return _look_back(mode, target)
    if target.good == target.bad and signs.can_search(mode.session, target):
        return no_better(mode, target, target.bad, End.GOOD, Outcome.FAIL)
    target, outcome = try_given_good(mode, target, target.good)
    assert target.good
    if outcome is not Outcome.PASS:
        return _after_older_failure(mode, target) or no_better(mode, target, target.good, End.GOOD, outcome)
    return _reach_ancestor(mode, target, target.good)


def no_better(mode: Mode, target: Target, sha: str, end: End, outcome: Outcome) -> Answer:
    """The answer when an older end does not pass."""
    session = mode.session
    # The search for drift asks the mode later, unless it has proved a change.
    asks_later = end is End.GOOD and signs.can_search(session, target)
    if not asks_later and (conclusion := mode.no_better(target, sha, end)):
        return Answer(target, conclusion)
    runs = [Step.of(seen) for seen in session.runs_at(sha) if seen.outcome is outcome]
    if outcome is Outcome.SKIP and runs and not _fails_otherwise(session, sha):
        return Answer(target, conclusions.UntestableEnd(end, runs[-1]))
    if end is End.BASE:
        return Answer(target, conclusions.BaseFails(sha, proof=Proof(tuple(runs))))
    refuse_command_that_no_commit_has(session, target)
    return Answer(target, conclusions.GoodFails(sha, proof=Proof(tuple(runs[-2:]))))


def try_given_good(mode: Mode, target: Target, good: str) -> tuple[Target, Outcome]:
    session, given = mode.session, target
    outcome = mode.test_end(target, good, End.GOOD)
    if outcome is Outcome.FAIL and (flaky := _flaky_bystanders(session, target, good)):
        session.note(unsteady(flaky))
        return try_given_good(mode, target.without(flaky), good)
    if outcome is Outcome.FAIL and target.narrowed:  # They may need other tests to run first.
        target = target.narrowing(False)
        outcome = mode.test_end(target, good, End.GOOD)
    old = _failing_at(session, target, good)
    if outcome is Outcome.SKIP:  # The others may still be traced.
        old = [*evidence.hunted_tests(session.runs_at(good)[-1:], TestState.NOT_RUN)]
    if outcome is not Outcome.PASS and old and (new := target.without(old)).failure.tests:
        session.note(messages.left_out_at_good(old, outcome))
        alone = [
            test
            for seen in session.runs_at(target.bad)
            if seen.verdict.narrowed
            for test in evidence.hunted_tests([seen])
        ]
        return try_given_good(
            mode, new.narrowing(given.narrowed and set(alone) >= set(new.failure.tests)), good
        )
    if outcome is not Outcome.PASS and (own := _with_own_workflows(session, target, good)):
        return own, mode.test_end(own, good, End.GOOD)
    return target, outcome


def _flaky_bystanders(session: Session, target: Target, good: str) -> list[str]:
    """Some of the hunted tests failed at the good end. Before the whole command runs, they get a second turn."""
    failed = _failing_at(session, target, good)
    if session.options.flaky or not target.narrowed or set(failed) >= set(target.failure.tests):
        return []
    again = session.run(target.leaving_out_steps(False), good, Phase.ANCHOR, Reuse.SAME_COMMIT)
    return failed if again.outcome is Outcome.PASS else []


def _failing_at(session: Session, target: Target, sha: str) -> list[str]:
    """Of the tests that fail at the bad end."""
    runs = [seen for seen, _ in evidence.readings(session, target) if seen.sha == sha]
    failed = {test for seen in runs for test in evidence.failed_tests(seen)}
    return [test for test in (*target.failure.tests, *target.others) if test in failed]


def _fails_otherwise(session: Session, sha: str) -> bool:
    return any(seen.verdict.cause is Cause.OTHER_FAILURE for seen in session.runs_at(sha))


def _after_older_failure(mode: Mode, target: Target) -> Target | None:
    """When the good end fails in another way than the bad end, a commit between the two may pass."""
    session, good = mode.session, target.good
    assert good
    if session.options.flaky or not session.graph(target).reaches(good):
        return None
    line = session.mainline(target)
    for sha in between_symptoms(session, target, line):
        if mode.test_end(target, sha, End.GUESS) is Outcome.PASS:
            session.note(mended_since(good, sha))
            return replace(target, good=sha)
    return None


def _with_own_workflows(session: Session, target: Target, sha: str) -> Target | None:
    """When an edit of the workflow may be why the check does not pass at an older commit."""
    edited = edited_workflow(session, target, sha, target.bad)
    if not edited or all(seen.outcome is Outcome.PASS for seen in session.runs_at(sha)):
        return None
    session.note(messages.own_workflows(edited))
    return replace(target, own_workflows=True)


def _reach_ancestor(mode: Mode, target: Target, good: str) -> Target | Answer:
    session = mode.session
    # The search needs the graph anyway, and on a long history git would walk it all again.
    if session.graph(target).reaches(good):
        return target
    bases = history.merge_bases(session.store, good, target.bad)
    if not bases:
        raise errors.no_history_in_common(good, target.bad)
    if bases == [target.bad]:
        return Answer(target, conclusions.EndsSwapped())
    tested = {base: mode.test_end(target, base, End.BASE) for base in bases}
    session.note(messages.merge_bases(good, tested))
    base = min(bases, key=lambda sha: list(Outcome).index(tested[sha]))
    if tested[base] is Outcome.PASS:
        return replace(target, good=base)
    return no_better(mode, target, base, End.BASE, tested[base])


def _look_back(mode: Mode, target: Target) -> Target | Answer:
    session = mode.session
    dated, start = history.mainline(session.store, target.bad), 1
    if session.options.since:
        since = history.read_date(session.store, session.options.since)
        start = next((index for index, (_, time) in enumerate(dated) if time <= since), len(dated))
    mainline, tags = [sha for sha, _ in dated], history.tagged(session.store)
    tested: dict[str, Outcome] = {}
    session.listener.message(messages.LOOKING_BACK)
    # Only the whole command shows which of the others pass.
    trying = target.narrowing(target.narrowed and not target.others)
    for second_looks in (0, mode.second_looks):
        while sha := step_back(mainline, tags, tested, start, second_looks):
            outcome = mode.test_end(trying, sha, End.GUESS)
            if outcome is Outcome.PASS:
                session.note(messages.looked_back(mainline.index(sha)))
                return replace(target, good=sha, guessed_good=True)
            may_turn = not tested and _runs_with_own_workflow(mode, trying, sha)
            if may_turn and (own := _with_own_workflows(session, target, sha)):
                return _look_back(mode, own)
            tested[sha] = outcome
        failing = [_failing_at(session, trying, sha) for sha in tested if tested[sha] is Outcome.FAIL]
        always = [test for test in (failing or [[]])[0] if all(test in others for others in failing)]
        if always and (rest := target.without(always)).failure.tests:
            session.note(never_passed(always))
            return _look_back(mode, rest)
    for sha in tested:
        if own := _with_own_workflows(session, target, sha):
            return _look_back(mode, own)
    return _nothing_passes(mode, target, tested, mainline)


def _runs_with_own_workflow(mode: Mode, target: Target, sha: str) -> bool:
    """Whether it has another one that gives a verdict. The bad end's may be what mended a rotten set-up."""
    if not edited_workflow(mode.session, target, sha, target.bad):
        return False
    if mode.session.options.flaky or not target.by_tests:  # A trial would take many runs.
        return True
    return mode.test_end(replace(target, own_workflows=True), sha, End.GUESS) is not Outcome.SKIP


def _nothing_passes(mode: Mode, target: Target, tested: dict[str, Outcome], mainline: list[str]) -> Answer:
    session = mode.session
    refuse_command_that_no_commit_has(session, target)
    failing = [
        sha
        for sha in mainline
        if tested.get(sha) is Outcome.FAIL or (sha in tested and _fails_otherwise(session, sha))
    ]
    if tested and not failing:
        return no_better(mode, target, next(iter(tested)), End.GUESS, Outcome.SKIP)
    if failing and (conclusion := mode.no_better(target, failing[-1], End.GUESS)):
        return Answer(replace(target, good=failing[-1]), conclusion)
    reasons = (seen.verdict.reason for seen in session.observations if seen.outcome is Outcome.SKIP)
    return Answer(target, conclusions.NothingPasses(len(tested), next(reasons, "")))
