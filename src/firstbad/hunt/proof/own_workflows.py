"""A flip that shows with the bad end's workflow must not be one that the commits' own CI never had."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from firstbad.conclusions import End
from firstbad.git import history
from firstbad.hunt.modes.mode import Mode
from firstbad.hunt.runs.session import Session
from firstbad.hunt.runs.target import Answer, Target
from firstbad.model import Outcome
from firstbad.report.messages import search as messages
from firstbad.request import WorkflowCheck


def search_instead(
    mode: Mode,
    target: Target,
    passing: str,
    failing: str,
    look_back: Callable[[Mode, Target], Target | Answer],
) -> Target | None:
    """With each commit's own workflow, when that gives either side of the flip the other outcome."""
    session, check = mode.session, mode.session.request.check
    # With a `source`, CI too ran these commits with another's workflow.
    if not isinstance(check, WorkflowCheck) or check.source or session.options.flaky or not target.by_tests:
        return None
    if history.read_file(session.store, failing, check.path) is None:
        session.note(messages.older_than_workflow(failing, check.path))
        return None
    own = replace(target, own_workflows=True)
    outcome = partial(mode.test_end, own.narrowing(False), end=End.GUESS)
    path = edited_workflow(session, target, failing, target.bad)
    if path and outcome(failing) is Outcome.PASS:
        session.note(messages.passes_with_own_workflow(failing, path))
        return replace(own, good=failing)
    # A workflow that was changed along with a local action or a script may test nothing at older commits.
    path = edited_workflow(session, target, passing, failing)
    if not (path and target.good and outcome(passing) is Outcome.FAIL):
        return None
    if outcome(target.good) is not Outcome.PASS:
        older = look_back(mode, replace(own, good=None)) if target.guessed_good else None
        if not isinstance(older, Target):
            return None
        own = older
    session.note(messages.fails_with_own_workflow(passing, path))
    return own


def is_edited_between(session: Session, target: Target, older: str, newer: str) -> bool:
    """Whether a commit there changed a file of the job, even if a later one changed it back."""
    if not isinstance(session.request.check, WorkflowCheck):
        return False
    return history.any_edits(session.store, older, newer, session.executor(target).files)


def edited_workflow(session: Session, target: Target, sha: str, later: str) -> str | None:
    """A file of the job that differs between the two, when the older one's own copy is yet to be tried."""
    check, read = session.request.check, partial(history.read_file, session.store)
    if not isinstance(check, WorkflowCheck) or target.own_workflows or read(sha, check.path) is None:
        return None
    files = session.executor(target).files
    return next((path for path in files if read(sha, path) != read(later, path)), None)
