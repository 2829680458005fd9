"""The ordinary search, in order: prove the ends, narrow, confirm."""

from firstbad.hunt import answers, evidence, new_tests, shortcuts
from firstbad.hunt.bad_end import prove_bad
from firstbad.hunt.confirm import confirm, shortcut_is_to_blame
from firstbad.hunt.good_end import prove_good
from firstbad.hunt.narrowing import Narrowing
from firstbad.hunt.session import Session
from firstbad.model import Outcome, Phase, short
from firstbad.result import Result
from firstbad.search.descent import Flip, Hidden


def find_culprit(session: Session) -> Result:
    while (answer := prove_ends(session) or _search(session)) is None:
        session.careful, session.narrowed, session.width = True, False, 1
        session.note("Fresh runs contradicted a shortcut, so the search was made again without any.")
    return answer


def prove_ends(session: Session) -> Result | None:
    """An answer when the ends show no flip."""
    answer = prove_bad(session) or prove_good(session)
    if answer is None:
        assert session.good
        shortcuts.try_overlapping(session, session.good)
        shortcuts.try_reusing_installs(
            session, session.good, len(session.graph(session.good, session.bad).parents)
        )
    return answer


def _search(session: Session, renamed: tuple[str, ...] = ()) -> Result | None:
    """None when a shortcut misled it. `renamed` are hunted tests that had other names earlier."""
    assert session.good
    hunted = session.failure.tests
    found = Narrowing(session, session.good).conclude()
    passing, failing = (
        (found.parent, found.culprit) if isinstance(found, Flip) else (found.passing, found.failing)
    )
    runs = confirm(session, passing, failing)
    if runs.contradicted_at:
        return (
            None
            if shortcut_is_to_blame(session, runs.contradicted_at)
            else answers.flaky(session, runs.contradicted_at)
        )
    if isinstance(found, Hidden):
        return answers.hidden(session, found, runs.runs)
    added = new_tests.added_by(session, found)
    if added and (names := new_tests.earlier_names(session, found)):
        session.note(
            f"{short(failing)} replaced the failing {answers.listed(names)} with {answers.listed(added)}."
        )
        evidence.hunt_only(session, (*session.failure.tests, *names))
        at_good = evidence.try_commit(session, session.good, Phase.ANCHOR)
        if at_good.outcome is Outcome.FAIL:
            return answers.good_fails(session, [at_good])
        if at_good.outcome is Outcome.SKIP:
            return answers.untestable_end(session, at_good)
        return _search(session, renamed or added)
    if added and new_tests.fails_only_alone(session, found):
        return None
    evidence.hunt_only(session, hunted)  # Any that the search set aside have culprits of their own.
    return answers.found(session, found, runs.runs, renamed or runs.tests, newly_added=bool(added))
