"""Gathers what points at a commit before it has run: the failure's files and lines, and CI's verdicts."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise
from pathlib import PurePosixPath

from firstbad.git import history
from firstbad.hunt.runs.session import Session
from firstbad.hunt.runs.target import Target
from firstbad.model import Verdict
from firstbad.search import priors

MAX_WEIGHED_COMMITS = 20_000  # Beyond this, reading the log costs more than the runs that it saves.
MAX_WEIGHED_FILES = 200
MAX_BLAMED_FILES = 3


def weights(session: Session, target: Target, line: Sequence[str]) -> list[float] | None:
    if not 3 < len(line) <= MAX_WEIGHED_COMMITS:
        return None
    at_bad = (seen.verdict for seen in session.runs_at(target.bad))
    failure = next((verdict for verdict in at_bad if verdict.files), None)
    scores = _relevant_files(session, target, failure.files) if failure else {}
    touched: dict[str, list[str]] = {}
    on_lines: dict[str, list[str]] = {}
    if failure and session.request.line:
        touched = {
            new: [change.path for change in history.changes(session.store, old, new, renames=False)]
            for old, new in pairwise(line)
        }
    elif failure:
        touched = history.files_touched(session.store, line[0], line[-1], scores)
        changed = {path for paths in touched.values() for path in paths}
        on_lines = {} if target.finds_fix else changed_failing_lines(session, line, failure, changed)
    return priors.weigh(line, touched, scores, session.request.hints.verdicts, on_lines)


def _relevant_files(session: Session, target: Target, mentioned: Sequence[str]) -> dict[str, float]:
    from firstbad.explain.imports import imported_by

    test_files = {test.partition("::")[0] for test in target.failure.tests} & set(mentioned)
    # The test is in every traceback, so its being there says less than the code's.
    mentioned = sorted(mentioned, key=lambda path: path in test_files)
    imported = imported_by(session.store, target.bad, sorted(test_files or mentioned))
    scores = priors.relevance(mentioned, imported)
    return dict(sorted(scores.items(), key=lambda item: -item[1])[:MAX_WEIGHED_FILES])


def changed_failing_lines(
    session: Session, line: Sequence[str], failure: Verdict, changed: Collection[str]
) -> dict[str, list[str]]:
    """By commit, the files in which it last changed a line that the traceback goes through."""
    found: dict[str, list[str]] = {}
    for path in [path for path in failure.files if path in changed][:MAX_BLAMED_FILES]:
        place = rf'(?<![\w.-]){re.escape(PurePosixPath(path).name)}(?::|", line )([1-9][0-9]{{0,6}})'
        if numbers := set(map(int, re.findall(place, failure.excerpt))):
            for sha in history.last_to_change(session.store, line[0], line[-1], path, sorted(numbers)):
                found.setdefault(sha, []).append(path)
    return found
