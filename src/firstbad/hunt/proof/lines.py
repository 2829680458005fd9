"""From a line whose ends differ to the commits that are proved to make the difference, and to make it still."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from firstbad.conclusions import Conclusion, Found, Proof, Range
from firstbad.errors import Cause, Stopped
from firstbad.hunt.bisection import bisect
from firstbad.hunt.modes.mode import Mode, Span
from firstbad.hunt.proof import later_commits
from firstbad.hunt.proof.whole_command import flips_whole, whole_run
from firstbad.hunt.runs import evidence
from firstbad.hunt.runs.session import Session
from firstbad.hunt.runs.target import Target
from firstbad.model import Outcome
from firstbad.report.messages import fixes
from firstbad.report.messages import proof as messages
from firstbad.report.messages.numbers import stopped_looking_for_steps
from firstbad.search.line import Flip, Line, Outcomes, Probe

Findings = list[Found | Range]


def search_line(
    mode: Mode, target: Target, line: tuple[str, ...], within: Span | None = None
) -> Findings | Conclusion | Target:
    """The line is oldest first. A target is what to hunt instead, and a conclusion why nobody is named."""
    spans = mode.narrow(target, target.from_good(line), within)
    if isinstance(spans, Conclusion):
        return spans
    findings: Findings = []
    for span in spans:
        try:
            found = (
                _check_proved(mode, target, span, span.proof) if span.proof else _prove(mode, target, span)
            )
        except Stopped as stop:
            if not findings:
                raise
            mode.session.note(stopped_looking_for_steps(stop))
            break
        if not isinstance(found, list):
            return found
        findings += found
    return findings


def _prove(mode: Mode, target: Target, span: Span) -> Findings | Conclusion | Target:
    """Every run may show the flip to be an old one. The confirmation costs most, so it waits for the others."""
    session, told = mode.session, dict[str, Outcome]()
    proofs: dict[Flip, Proof | Conclusion | None] = {}
    while True:
        flip = bisect(mode, target, span, told)
        if instead := mode.refocus(target, flip):
            return instead
        if _tested_later(mode, target, span, flip, told):
            continue
        if flip in proofs:
            break
        proofs[flip] = mode.confirm(target, span, flip)
        if isinstance(conclusion := proofs[flip], Conclusion):
            return mode.refocus(target, flip) or conclusion
    proof = proofs[flip]
    assert isinstance(proof, Proof)
    parent, commit = target.in_order(flip.passing, flip.failing)
    if not (flips_whole(session, target, flip, proof.tests or ()) and _changes_whole(session, target, flip)):
        alone = fixes.passes_only_alone if target.finds_fix else messages.flips_only_alone
        session.note(alone(commit))
        return target.among_other_tests()
    line = later_commits.later_line(session, target, flip)
    known = {**told, **mode.outcomes(target)}
    if hidden := later_commits.undone_unseen(session, target, parent, line, known):
        candidates = (*(flip.candidates or [commit]), *hidden[1:])
        sides, reasons = target.in_order(parent, hidden[-1]), _reasons(session, hidden)
        return [Range(*sides, candidates, reasons, undone_by=hidden[0], proof=proof)]
    _note_change_of_symptom(session, target, flip)
    return [_finding(session, target, flip, proof)]


def _tested_later(mode: Mode, target: Target, span: Span, flip: Flip, told: dict[str, Outcome]) -> bool:
    """Test one more commit after the flip that may have undone it. False when there is none."""
    session, known = mode.session, {**told, **mode.outcomes(target)}
    line = later_commits.later_line(session, target, flip)
    parent, commit = target.in_order(flip.passing, flip.failing)
    suspects = later_commits.may_undo(session, target, parent, line)
    undoing = _testable_from(suspects, line, lambda: {**told, **mode.outcomes(target)})
    changing = later_commits.between_symptoms(session, target, line)
    for sha in chain(undoing, changing, _after_unseen_undoing(mode, target, parent, line, told)):
        # A verdict that was borrowed from an identical tree has no symptom.
        probe = Probe((sha,), target.from_good((parent, *line)), 0, len(line), decisive=sha in known)
        told |= mode.test(target, span, probe, known)
        undone = {**told, **mode.outcomes(target)}.get(sha) is target.outcome_before
        if undone and bisect(mode, target, span, told) != flip:
            _note_undone(session, target, commit, sha)
            return True
        if mode.refocus(target, flip):
            return True
    return False


def _testable_from(
    suspects: Sequence[str], line: Sequence[str], known: Callable[[], Outcomes]
) -> Iterator[str]:
    """Commits to run. What an untestable suspect did shows at the next commit that can be tested."""
    for suspect in suspects:
        for sha in line[line.index(suspect) : -1][: later_commits.MAX_UNDOING]:
            if sha not in known():
                yield sha
            if known().get(sha) is not Outcome.SKIP:
                break


def _after_unseen_undoing(
    mode: Mode, target: Target, parent: str, line: Sequence[str], told: Outcomes
) -> Iterator[str]:
    """Commits to run, until only untestable ones lie between such a commit and the next failure."""
    asked: dict[str, Outcome] = {}
    while True:
        known = {**asked, **told, **mode.outcomes(target)}
        hidden = later_commits.undone_unseen(mode.session, target, parent, line, known)
        if not (hidden and (pick := Line(tuple(hidden)).choose(dict.fromkeys(known, Outcome.SKIP)))):
            return
        asked[pick[0]] = Outcome.SKIP
        yield pick[0]


def _check_proved(mode: Mode, target: Target, span: Span, proof: Proof) -> Findings | Conclusion | Target:
    """The mode has proved the span. It stands, unless it was undone or a commit inside its merges is proved."""
    session, (passing, failing) = mode.session, span.ends
    (parent, commit), line = target.in_order(passing, failing), target.from_good(span.line)
    outer = Flip(passing, failing, target.from_good(span.commits)[1:] if span.high - span.low > 1 else ())
    session.suspect(passing, failing)
    later = line[line.index(commit) :]
    for sha in later_commits.may_undo(session, target, parent, later):
        probe = Probe((sha,), target.from_good((parent, *later)), 0, len(later))
        if mode.test(target, span, probe, {})[sha] is target.outcome_before:
            _note_undone(session, target, commit, sha)
            return search_line(mode, target, later[later.index(sha) :], span)
    return _inside_merges(mode, target, span, proof) or [_finding(session, target, outer, proof)]


def _inside_merges(mode: Mode, target: Target, span: Span, proof: Proof) -> Findings:
    flip = bisect(mode, target, span, {})
    if flip.merge is None:
        return [_finding(mode.session, target, flip, proof)]
    inner = mode.confirm(target, span, flip)
    if isinstance(inner, Proof):
        return [_finding(mode.session, target, flip, inner)]
    shares = search_line(mode, target, flip.branch, span)  # Several of its commits may each have one.
    # The branch may have merged main.
    older = mode.session.graph(target).ancestors(target.in_order(*span.ends)[:1])
    named = [each for each in shares if isinstance(each, Found)] if isinstance(shares, Sequence) else []
    return [replace(each, merge=flip.merge) for each in named if each.culprit not in older]


def _note_undone(session: Session, target: Target, commit: str, by: str) -> None:
    session.note((fixes.did_not_last if target.finds_fix else messages.mended_since)(commit, by))


def _start_of_todays_symptom(session: Session, target: Target, flip: Flip) -> str | None:
    """None when that is the flip itself."""
    known = later_commits.symptoms_along(session, target, later_commits.later_line(session, target, flip))
    if not known or known.get(target.bad, known[flip.failing]) == known[flip.failing]:
        return None
    shas = list(known)
    return shas[max(at for at, sha in enumerate(shas) if known[sha] != known[target.bad]) + 1]


def _changes_whole(session: Session, target: Target, flip: Flip) -> bool:
    """A later error that shows only in narrowed runs may hide that the whole command passed meanwhile."""
    begins = _start_of_todays_symptom(session, target, flip) if target.narrowed else None
    runs = session.runs_at(begins) if begins and begins != target.bad else []
    alone = next((seen for seen in runs if seen.verdict.narrowed and seen.outcome is Outcome.FAIL), None)
    if alone is None:
        return True
    whole, tests = (
        whole_run(session, target, alone.sha, True),
        evidence.hunted_tests(session.runs_at(flip.failing)),
    )
    tests = tuple(test for test in evidence.hunted_tests([alone]) if test in tests)
    return whole.outcome is Outcome.SKIP or all(evidence.fails_alike(whole, alone, test) for test in tests)


def _note_change_of_symptom(session: Session, target: Target, flip: Flip) -> None:
    if not (begins := _start_of_todays_symptom(session, target, flip)):
        return
    first, today = (
        [seen for seen in session.runs_at(sha) if seen.outcome is Outcome.FAIL][-1]
        for sha in (flip.failing, begins)
    )
    session.note(messages.symptom_changed(first, today, evidence.hunted_tests([first])))


def _finding(session: Session, target: Target, flip: Flip, proof: Proof) -> Found | Range:
    if not flip.candidates:
        graph, (parent, commit) = session.graph(target), target.in_order(flip.passing, flip.failing)
        is_merge = len(graph.parents[commit]) > 1
        if is_merge and not flip.together:
            said = fixes.merge_not_entered if target.finds_fix else messages.merge_not_entered
            session.note(said(commit, len(graph.between([parent], commit)) - 1))
        mainline = graph.parents[commit].index(parent) + 1 if is_merge and target.finds_fix else 0
        return Found(commit, parent, flip.merge, flip.together, mainline=mainline, proof=proof)
    reasons = _reasons(session, flip.candidates)
    if not reasons and target.needs_other_tests:
        reasons = (messages.OTHER_TESTS_DO_NOT_LOAD,)
    causes = {seen.verdict.cause for sha in flip.candidates for seen in session.runs_at(sha)}
    otherwise = Cause.OTHER_FAILURE in causes
    return Range(flip.passing, flip.failing, flip.candidates, reasons, fails_otherwise=otherwise, proof=proof)


def _reasons(session: Session, shas: Iterable[str]) -> tuple[str, ...]:
    hidden = set(shas)
    skips = (seen for seen in session.observations if seen.outcome is Outcome.SKIP and seen.sha in hidden)
    return tuple(dict.fromkeys(seen.verdict.reason for seen in skips))
