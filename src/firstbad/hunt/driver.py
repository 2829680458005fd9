"""The one search of every mode, in order: the bad end, the good end, shortcuts, and the proved culprit."""

from dataclasses import replace

from firstbad.conclusions import Conclusion, End, Found, Incomplete, Range, Refused
from firstbad.errors import Stopped, Unsupported
from firstbad.git import history
from firstbad.git.repo import GitError
from firstbad.hunt import ends, renames
from firstbad.hunt.modes.mode import Misled, Mode, Undone
from firstbad.hunt.proof import Findings, search_line
from firstbad.hunt.runs.session import Session
from firstbad.hunt.runs.target import Answer, Target
from firstbad.hunt.shortcuts import choose_shortcuts
from firstbad.model import Outcome
from firstbad.report.errors import search as errors
from firstbad.report.messages import search as messages
from firstbad.report.messages.numbers import further_range

MAX_FURTHER = 5


def drive(mode: Mode) -> Answer:
    session, target = mode.session, mode.first_target()
    try:
        while True:
            try:
                for phase in (type(mode).read_bad_end, ends.prove_good, choose_shortcuts):
                    step = phase(mode, target)
                    if isinstance(step, Answer):
                        return step
                    target = step
                return _find(mode, target)
            except Misled:
                session.note(messages.MISLED)
                target = target.without_shortcuts()
            except Undone:
                session.start_again()
                target = mode.first_target()
    except Stopped as stop:
        return Answer(target, Incomplete(stop, session.suspects(target)))
    except Unsupported as error:
        return Answer(target, Refused(error))
    except GitError:
        if not session.dispatcher.interrupted:
            raise
        return Answer(
            target, Incomplete(errors.interrupted(), session.suspects(target))
        )  # Ctrl-C reached git too.


def unexplained(session: Session, answer: Answer) -> list[str]:
    """The hunted tests that fail at the bad end, and not through the culprit."""
    at_bad = {test for seen in session.runs_at(answer.target.bad) for test in seen.verdict.failed}
    explained = answer.conclusion.proof.tests or ()
    return [test for test in answer.target.failure.tests if test in at_bad and test not in explained]


def find_further(mode: Mode, answer: Answer) -> Answer:
    """The culprits of those tests. Every earlier run holds each test's own verdict, so these start out narrowed."""
    target, first = answer.target, answer.conclusion
    assert isinstance(first, Found)
    left = others = unexplained(mode.session, answer)
    more = list(first.more)
    try:
        while left and len(more) < MAX_FURTHER:
            found = _find(mode, target.hunting(left)).conclusion
            if not isinstance(found, Found) or not set(left) & set(found.proof.tests or ()):
                break
            if found.culprit not in (first.culprit, *(each.culprit for each in more)):
                more.append(found)
            left = [test for test in left if test not in (found.proof.tests or ())]
    except (Stopped, Unsupported, Misled):
        pass
    if left:
        mode.session.note(messages.no_culprit_for(left))
    own = target.hunting(test for test in target.failure.tests if test not in others)
    return Answer(own, replace(first, more=tuple(more)))


def _find(mode: Mode, target: Target, renamed: tuple[str, ...] = ()) -> Answer:
    """`renamed` are hunted tests that had other names earlier."""
    session, hunted = mode.session, target.failure.tests
    assert target.good
    good = target.good
    while isinstance(found := search_line(mode, target, session.mainline(target)), Target):
        target = found
    if isinstance(found, Conclusion):
        return Answer(target, found)
    first = _earliest(session, target, found)
    if isinstance(first, Range):
        return Answer(target, first)
    added = renames.added_by(session, target, first)
    if added and (names := renames.earlier_names(session, target, first)):
        session.note(messages.renamed(first.culprit, names, added))
        target = target.hunting((*hunted, *names))
        at_good = mode.test_end(target, good, End.GOOD)
        if at_good is not Outcome.PASS:
            return ends.no_better(mode, target, good, End.GOOD, at_good)
        return _find(mode, target, renamed or added)
    if added and renames.fails_only_alone(session, target, first):
        raise Misled
    if added:
        file = added[0].partition("::")[0]
        first = replace(
            first, added_in=file if history.file_size(session.store, target.bad, file) is not None else ""
        )
    proof = replace(first.proof, tests=renamed or first.proof.tests)
    # Any tests that the search set aside have culprits of their own.
    return Answer(target.hunting(hunted), replace(first, proof=proof))


def _earliest(session: Session, target: Target, findings: Findings) -> Found | Range:
    """With the later culprits under it. A commit that made several numbers worse is named once."""
    by_commit: dict[str, Found | Range] = {}
    for each in findings:
        known = by_commit.setdefault(sha := each.culprit if isinstance(each, Found) else each.failing, each)
        if known is not each:
            tests = tuple(dict.fromkeys((*(known.proof.tests or ()), *(each.proof.tests or ()))))
            by_commit[sha] = replace(known, proof=replace(known.proof, tests=tests))
    order = session.graph(target).between([], target.bad) if len(by_commit) > 1 else by_commit
    ordered = [by_commit[sha] for sha in order if sha in by_commit]
    named = [each for each in ordered if isinstance(each, Found)]
    first = replace(named[0], more=tuple(named[1:])) if named else ordered[0]
    for each in ordered:
        if isinstance(each, Range) and each is not first and each.proof.metric:
            session.note(further_range(each.proof.metric, session.options))
    return first
