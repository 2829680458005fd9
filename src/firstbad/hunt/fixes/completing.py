"""What follows a confirmed fix: the fixes of the other failing tests, and where it is still to be taken."""

from contextlib import suppress
from dataclasses import replace

from firstbad.conclusions import Found
from firstbad.errors import Stopped, Unsupported
from firstbad.explain.backports import Lacking, backports
from firstbad.explain.refs import first_release
from firstbad.git import history
from firstbad.git.repo import GitError
from firstbad.hunt import culprits, results
from firstbad.hunt.modes.mode import Mode
from firstbad.hunt.runs.target import Answer, Target
from firstbad.model import Outcome, Phase
from firstbad.report.messages import fixes as messages
from firstbad.result import BlastItem, Result

_OWN_BRANCHES = ("heads", "remotes/origin")


def complete_fix(mode: Mode, answer: Answer, result: Result) -> tuple[Answer, Result]:
    """Whatever goes wrong here, the confirmed result stands."""
    from firstbad.explain.culprit import add_changes  # Slow to load, and most searches are for no fix.

    session = mode.session
    # The search ends at the fix after which every test passes. Only the others' fixes tell which is the earliest.
    answer = culprits.find_further(mode, answer)
    if isinstance(answer.conclusion, Found) and answer.conclusion.more:
        answer = _earliest_first(mode, answer.target, answer.conclusion)
        result = results.result_of(mode, answer)
    result = add_changes(session.store, result)
    try:
        items = _releases_and_branches(mode, answer.target.hunting(result.tests), result)
    except GitError as error:
        session.note(messages.branches_not_read(error))
        return answer, result
    return answer, replace(result, blast_radius=tuple(items))


def _earliest_first(mode: Mode, target: Target, last: Found) -> Answer:
    order = mode.session.graph(target).between([], target.ends[1])
    first, *later = sorted((replace(last, more=()), *last.more), key=lambda fix: order.index(fix.culprit))
    return Answer(target.hunting(first.proof.tests or ()), replace(first, more=tuple(later)))


def _releases_and_branches(mode: Mode, target: Target, result: Result) -> list[BlastItem]:
    session, fix = mode.session, result.culprit
    assert fix
    assert result.parent
    found = backports(session.store, fix, result.parent.sha, result.merge)
    items = [
        BlastItem("release", release.name, messages.first_release(None if sha == fix.sha else sha))
        for release, sha in found.releases.items()
    ]
    if not items:
        session.note(messages.NOT_RELEASED)
    for other in result.more:
        if (later := first_release(session.store, other.culprit.sha)) and later not in found.releases:
            items.append(BlastItem("release", later.name, messages.first_release_of_other(other.culprit.sha)))
    if found.having:
        session.note(messages.already_picked([branch.name for branch in found.having]))
    for lacking in found.lacking:
        now, picked = _try_on(mode, target, lacking)
        if now is Outcome.PASS:
            session.note(messages.passes_without(lacking.branch.name))
        else:
            reason = messages.lacks_fix(now, lacking.picked is not None, picked)
            items.append(BlastItem("branch", lacking.branch.name, reason))
    if found.not_read:
        session.note(messages.more_branches(found.not_read))
    return items


def _try_on(mode: Mode, target: Target, lacking: Lacking) -> tuple[Outcome | None, Outcome | None]:
    """The check on a branch as it is, and with the fix. A branch may be older than the bug."""
    session, now, picked = mode.session, None, None
    # Another remote may be a stranger's fork, whose code nobody has asked to run.
    own = (history.find(session.store, f"refs/{kind}/{lacking.branch.name}") for kind in _OWN_BRANCHES)
    one_run_tells = not (session.options.flaky or mode.judged_by == "person")
    if one_run_tells and not session.options.no_explain and lacking.branch.sha in own:
        with suppress(Stopped, Unsupported):
            now = session.run(target, lacking.branch.sha, Phase.EXPLAIN).outcome
            if lacking.picked and now is not Outcome.PASS:
                picked = session.run(target, lacking.picked, Phase.EXPLAIN).outcome
    return now, picked
