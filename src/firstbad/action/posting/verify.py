"""Reads the bisect job's result. Tested code ran there and could have written it, so believe little."""

import json
from dataclasses import replace
from pathlib import Path

from firstbad.action.plan import PlannedSearch
from firstbad.errors import FirstbadError
from firstbad.git import history
from firstbad.git.history import commits_between
from firstbad.git.repo import Repo
from firstbad.model import Commit, Status
from firstbad.report.errors import action as errors
from firstbad.report.messages import action_notes as notes
from firstbad.report.result_json import from_json
from firstbad.result import Result

LARGEST_RESULT = 16 * 1024 * 1024


def checked_result(path: Path, repo: Repo, search: PlannedSearch) -> Result:
    """The result with each commit as git describes it; or `incomplete`, with the reason."""
    try:
        result = _checked(_read(path), repo, search)
    except FirstbadError as error:
        good, bad = (_describe(repo, sha) if sha else None for sha in (search.good, search.bad))
        return Result(Status.INCOMPLETE, error.cause, (errors.RUN_BISECT_AGAIN,), good=good, bad=bad)
    return replace(result, notes=(notes.WRITTEN_BY_FORK, *result.notes)) if search.fork else result


def _read(path: Path) -> Result:
    if path.is_symlink() or not path.is_file():
        raise errors.no_result()
    if path.stat().st_size > LARGEST_RESULT:
        raise errors.large_result(mebibytes=LARGEST_RESULT // 2**20)
    try:
        return from_json(json.loads(path.read_bytes()))
    except (ValueError, RecursionError):
        raise errors.result_not_json() from None


def _checked(result: Result, repo: Repo, search: PlannedSearch) -> Result:
    older, newer = search.ends
    planned = commits_between(repo, older, *filter(None, (newer, search.base)))
    pairs = [(further.culprit, further.parent) for further in result.more]
    pairs += [(result.culprit, result.parent)] if result.culprit and result.parent else []
    named = [culprit.sha for culprit, _ in pairs] + [suspect.sha for suspect in result.suspects]
    if not planned.issuperset([*named, *result.candidates, *filter(None, [result.merge])]):
        raise errors.outside_range()
    if any(
        culprit.sha == parent.sha or not history.is_ancestor(repo, parent.sha, culprit.sha)
        for culprit, parent in pairs
    ):
        raise errors.false_parent()

    def described(commit: Commit | None) -> Commit | None:
        return _describe(repo, commit.sha) if commit and history.find(repo, commit.sha) else None

    return replace(
        result,
        direction="fix" if search.fix else "break",
        good=described(result.good),
        bad=described(result.bad),
        culprit=described(result.culprit),
        parent=described(result.parent),
        suspects=tuple(history.describe(repo, (commit.sha for commit in result.suspects))),
        more=tuple(
            replace(more, culprit=_describe(repo, more.culprit.sha), parent=_describe(repo, more.parent.sha))
            for more in result.more
        ),
    )


def _describe(repo: Repo, sha: str) -> Commit:
    return history.describe(repo, [sha])[0]
