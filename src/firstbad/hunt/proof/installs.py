"""Each side of a flip must give its answer right after its own install.

A set-up may write outside its tree. A later install of another commit then replaces its work, and a run that
reuses the first install tests a mixture of the two.
"""

from firstbad.hunt.runs import evidence
from firstbad.hunt.runs.session import Session
from firstbad.hunt.runs.target import Target
from firstbad.model import Observation, Outcome, Phase
from firstbad.sandbox.run_request import Reuse
from firstbad.search.line import Flip


def lack_own_install(session: Session, target: Target, flip: Flip) -> list[str]:
    """The sides that have not yet, the failing one first. With `--jobs`, the user has said that runs share nothing."""
    if target.shortcuts.width > 1:
        return []
    good, bad = session.ends
    hunted = set(target.failure.tests)
    failed = (flip.failing == bad and bool(session.request.hints.log)) or any(
        seen.outcome is Outcome.FAIL and (not hunted or hunted & evidence.failed_tests(seen))
        for seen in filter(_follows_own_install, session.runs_at(flip.failing))
    )
    passed = (
        flip.passing == good  # CI or the user has seen it pass.
        or not session.executor(target).setup_text
        or any(
            seen.sha == flip.passing and said is Outcome.PASS and _follows_own_install(seen)
            for seen, said in evidence.readings(session, target)
        )
    )
    return [sha for sha, has in ((flip.failing, failed), (flip.passing, passed)) if not has]


def install_again(session: Session, target: Target, flip: Flip) -> list[str]:
    """The sides that need one more run, on an install made alone, after the confirming runs."""
    lacking = lack_own_install(session, target, flip)
    if flip.failing not in lacking and _may_be_spoilt(session, target, flip):
        return [flip.failing, *lacking]
    return lacking


def _follows_own_install(seen: Observation) -> bool:
    return not seen.warm and (seen.installed_last or not seen.overlapped)


def _may_be_spoilt(session: Session, target: Target, flip: Flip) -> bool:
    """An install beside another may end well and lack something. Without a log, that may be all we hunt."""
    bad = target.bad
    if flip.failing != bad or target.shortcuts.width > 1 or session.request.hints.log:
        return False
    installs = [seen for seen in session.runs_at(bad) if not seen.warm and seen.outcome is Outcome.FAIL]
    if not (installs and all(seen.overlapped for seen in installs)):
        return False
    if not session.runner.same_dependencies(session.executor(target), flip.passing, bad):
        return True
    return session.run(target, bad, Phase.ANCHOR, Reuse.ANY_INSTALL).outcome is not Outcome.FAIL
