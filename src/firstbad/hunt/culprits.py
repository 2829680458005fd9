"""Finds the culprit of the hunted failure, and then those of the failing tests that it leaves."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace

from firstbad.conclusions import Conclusion, FailedBefore, Found, GoodFails, Proof, Range
from firstbad.errors import Stopped, Unsupported
from firstbad.git import history
from firstbad.hunt import ends
from firstbad.hunt.fixes.edited_tests import with_test_edits
from firstbad.hunt.fixes.ends import prove_mended
from firstbad.hunt.modes.mode import Misled, Mode
from firstbad.hunt.proof import environment, moved, own_workflows
from firstbad.hunt.proof.lines import Findings, search_line
from firstbad.hunt.runs import evidence
from firstbad.hunt.runs.session import Session
from firstbad.hunt.runs.target import Answer, Target
from firstbad.judges.settings import ByTests
from firstbad.model import Status, TestState
from firstbad.report.messages import proof as messages
from firstbad.report.messages.fixes import not_traced
from firstbad.report.messages.numbers import further_range, stopped_looking_for_steps

MAX_FURTHER = 5


def find_culprit(mode: Mode, target: Target) -> Answer:
    answer, session = _first_to_fail(mode, target), mode.session
    found = answer.conclusion
    if not isinstance(found, Found | Range) or target.finds_fix or target.bad != session.ends[1]:
        return answer
    for passing, failing in _flips_in_ci(session, target, found):
        if own := own_workflows.search_instead(mode, answer.target, passing, failing, ends.prove_good):
            return _first_to_fail(mode, own)
    return answer


def _flips_in_ci(session: Session, target: Target, found: Found | Range) -> Iterator[tuple[str, str]]:
    """A branch's commits met the workflow of the merge that brought them in, unless the branch edited it."""
    merge, mainline = _merge_of(session, target, found.failing), session.mainline(target)
    if merge:
        before = mainline[mainline.index(merge) - 1]
        yield before, merge
        if not own_workflows.is_edited_between(session, target, before, merge):
            return
    yield found.passing, found.failing


def _first_to_fail(mode: Mode, target: Target) -> Answer:
    """Tests for which nobody can be named are set aside, as long as there are others."""
    session, given = mode.session, target
    while isinstance(found := search_line(mode, target, session.mainline(target)), Target):
        target = found
    if isinstance(found, Conclusion):
        return Answer(target, found)
    first = _earliest(session, target, found)
    if not target.by_tests:
        return Answer(target, first)
    if target.finds_fix:  # Its judge takes no missing test for a pass, so there is none to trace.
        return Answer(target, with_test_edits(session, target, first) if isinstance(first, Found) else first)
    conclusion, earlier_ids = _traced(mode, target, first)
    # Any tests that the search itself set aside have culprits of their own.
    target = target.hunting(given.failure.tests)
    if isinstance(conclusion, Found | Range):
        both = replace(
            target.failure,
            tests=tuple(dict.fromkeys((*target.failure.tests, *earlier_ids))),
            in_teardown=None,
        )
        return Answer(replace(target, failure=both) if earlier_ids else target, conclusion)
    tests = conclusion.proof.tests or ()
    rest = target.without(tests)
    if not (tests and rest.failure.tests):
        return Answer(target, conclusion)
    session.note(messages.set_aside(tests, conclusion))
    return _from_good_end(mode, rest)


def unexplained(session: Session, answer: Answer) -> list[str]:
    """The tests that fail at the bad end, and not through the culprit."""
    target, found = answer.target, answer.conclusion
    assert isinstance(found, Found)
    at_bad = {test for seen in session.runs_at(target.bad) for test in seen.verdict.failed}
    at_culprit = {test for seen in session.runs_at(found.culprit) for test in seen.verdict.failed}
    known = {*(found.proof.tests or ()), *(() if session.options.flaky else evidence.unsteady_tests(session))}
    if also := [test for test in target.others if test in at_culprit]:
        session.note(messages.not_hunted(also))
    hunted = [test for test in target.failure.tests if test in at_bad and test not in known]
    return hunted + [test for test in target.others if test not in at_culprit]


def find_further(mode: Mode, answer: Answer) -> Answer:
    """Every earlier run holds each test's own verdict, so these searches start out narrowed."""
    target, first = answer.target, answer.conclusion
    assert isinstance(first, Found)
    left = others = unexplained(mode.session, answer)
    more = list(first.more)
    try:
        while left and len(more) < MAX_FURTHER:
            explained = [test for test in (*target.failure.tests, *target.others) if test not in left]
            found = _even_if_misled(mode, target.without(explained)).conclusion
            if not isinstance(found, Found) or set(left).isdisjoint(found.proof.tests or ()):
                break
            if found.culprit not in (first.culprit, *(each.culprit for each in more)):
                more.append(found)
            left = [test for test in left if test not in (found.proof.tests or ())]
    except (Stopped, Unsupported, Misled):
        pass
    if left:
        mode.session.note(not_traced(left) if target.finds_fix else messages.no_culprit_for(left))
    own = target.hunting(test for test in target.failure.tests if test not in others)
    return Answer(own, replace(first, more=tuple(more)))


def with_further_steps(mode: Mode, answer: Answer) -> Answer:
    """The same search again, for a mode that `looks_further`. What is proved already takes no new runs."""
    try:
        again = find_culprit(mode, answer.target)
    except Stopped as stop:
        mode.session.note(stopped_looking_for_steps(stop))
        return answer
    except Unsupported:
        return mode.review(answer)
    return mode.review(again)


def _even_if_misled(mode: Mode, target: Target) -> Answer:
    try:
        return _from_good_end(mode, target)
    except Misled:
        return _from_good_end(mode, target.without_shortcuts().narrowing(target.narrowed))


def _from_good_end(mode: Mode, target: Target) -> Answer:
    proved = (prove_mended if target.finds_fix else ends.prove_good)(mode, target)
    return proved if isinstance(proved, Answer) else find_culprit(mode, proved)


def _traced(mode: Mode, target: Target, found: Found | Range) -> tuple[Conclusion, Sequence[str]]:
    """What becomes of a flip whose tests may have failed before under other ids, or never have passed."""
    session, tests = mode.session, found.proof.tests or ()
    move = moved.find_move(session, target, found)
    if move and len(move.ids) == len(tests):
        earlier = tuple(dict.fromkeys(filter(None, move.ids.values())))
        if not earlier:
            before_it = session.graph(target).between([], move.by)
            proof = Proof(tests=tests)
            return FailedBefore(move.by, before_it, proof=proof) if before_it else GoodFails(
                move.by, proof=proof
            ), ()
        session.note(messages.moved(move.by, earlier, tests))
        in_teardown = tuple(filter(None, map(move.ids.get, target.failure.in_teardown or ())))
        failure = replace(target.failure, tests=earlier, in_teardown=in_teardown)
        before = replace(
            target, bad=move.by, judge=ByTests(move.by, target.narrowed), failure=failure, others=()
        )
        older = _from_good_end(mode, before)
        conclusion, own = older.conclusion, older.conclusion.proof.tests or earlier
        today = tuple(
            test for test in tests if move.ids[test] in own or conclusion.status is not Status.FOUND
        )
        if isinstance(conclusion, Found):
            conclusion = replace(conclusion, merge=_merge_of(session, target, conclusion.culprit))
        return replace(conclusion, proof=replace(conclusion.proof, tests=today)), older.target.failure.tests
    tests = tuple(test for test in tests if not move or test not in move.ids)
    found = replace(found, proof=replace(found.proof, tests=tests))
    if isinstance(found, Range):
        return found, ()
    if tests and evidence.not_run_at(session, found.parent).issuperset(tests):
        file = tests[0].partition("::")[0]
        skipped = set(evidence.hunted_tests(session.runs_at(found.parent), TestState.SKIPPED)).issuperset(
            tests
        )
        is_file = history.file_size(session.store, target.bad, file) is not None
        found = replace(found, added_in=file if is_file else "", was_skipped=skipped)
    return environment.doubt(session, target, found) or found, ()


def _merge_of(session: Session, target: Target, sha: str) -> str | None:
    """The mainline merge that brought a commit in."""
    mainline, graph = session.mainline(target), session.graph(target)
    first = mainline[bisect_left(mainline, True, key=lambda tip: sha in graph.ancestors([tip]))]
    return None if first == sha else first


def _earliest(session: Session, target: Target, findings: Findings) -> Found | Range:
    """With the later culprits under it. A commit that made several numbers worse is named once."""
    by_commit: dict[str, Found | Range] = {}
    for each in findings:
        known = by_commit.setdefault(each.failing, each)
        if known is not each:
            tests = tuple(dict.fromkeys((*(known.proof.tests or ()), *(each.proof.tests or ()))))
            by_commit[each.failing] = replace(known, proof=replace(known.proof, tests=tests))
    order = session.graph(target).between([], target.bad) if len(by_commit) > 1 else by_commit
    ordered = [by_commit[sha] for sha in order if sha in by_commit]
    named = [each for each in ordered if isinstance(each, Found)]
    first = replace(named[0], more=tuple(named[1:])) if named else ordered[0]
    for each in ordered:
        if isinstance(each, Range) and each is not first and each.proof.metric:
            session.note(further_range(each.proof.metric, session.options))
    return first
