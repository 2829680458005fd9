"""A commit can make a check pass by changing the check. The answer says so when it may have."""

from dataclasses import replace

from firstbad.conclusions import Found
from firstbad.explain.files import is_test
from firstbad.git import history
from firstbad.git.line_changes import LineChange, line_changes
from firstbad.hunt.proof.later_commits import MAX_PATHS
from firstbad.hunt.runs.session import Session
from firstbad.hunt.runs.target import Target
from firstbad.sandbox.shell import scripts_of


def with_test_edits(session: Session, target: Target, found: Found) -> Found:
    scripts, store = scripts_of(session.executor(target).command), session.store
    changed = [change.path for change in history.changes(store, found.parent, found.culprit, renames=False)]
    tests = [
        path
        for path in changed
        if (is_test(path) or path in scripts) and path not in session.runner.overlay.paths
    ]
    if not tests:
        return found
    edits = line_changes(store, [(found.parent, found.culprit)], tests[:MAX_PATHS])
    failed_at = {
        statement.encode(errors="replace")
        for seen in session.runs_at(found.parent)
        for test in found.proof.tests or ()
        if test in seen.verdict.symptoms
        for statement in seen.verdict.symptoms[test].statements
    }
    rewrites = bool(failed_at & edits.get(found.culprit, LineChange()).removed)
    return replace(found, edits_test=tests[0] if rewrites or tests == changed else "")
