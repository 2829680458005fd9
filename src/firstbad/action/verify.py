"""Reads the bisect job's result. Tested code ran there and could have written it, so believe little."""

import json
from dataclasses import replace
from pathlib import Path

from firstbad.action.plan import Search
from firstbad.errors import FirstbadError
from firstbad.git import history
from firstbad.git.history import commits_between
from firstbad.git.repo import Repo
from firstbad.model import Commit, Status
from firstbad.report.result_json import from_json
from firstbad.result import Result

LARGEST_RESULT = 16 * 1024 * 1024
_FORK_NOTE = "A fork's code ran in the job that wrote this. Read any command here before you run it."


def checked_result(path: Path, repo: Repo, search: Search) -> Result:
    """The result with each commit as git describes it; or `incomplete`, with the reason."""
    try:
        result = _checked(_read(path), repo, search)
    except FirstbadError as error:
        good, bad = (_describe(repo, sha) if sha else None for sha in (search.good, search.bad))
        advice = ("Look at the bisect job's log, and run it again.",)
        return Result(Status.INCOMPLETE, error.cause, advice, good=good, bad=bad)
    return replace(result, notes=(_FORK_NOTE, *result.notes)) if search.fork else result


def _read(path: Path) -> Result:
    if path.is_symlink() or not path.is_file():
        raise FirstbadError("The bisect job left no result.")
    if path.stat().st_size > LARGEST_RESULT:
        raise FirstbadError(f"The bisect job's result is larger than {LARGEST_RESULT // 2**20} MiB.")
    try:
        return from_json(json.loads(path.read_bytes()))
    except (ValueError, RecursionError):
        raise FirstbadError("The bisect job's result is not JSON.") from None


def _checked(result: Result, repo: Repo, search: Search) -> Result:
    tips = filter(None, (search.bad, search.base))
    planned = commits_between(repo, search.good, *tips)
    pairs = [(further.culprit, further.parent) for further in result.more]
    pairs += [(result.culprit, result.parent)] if result.culprit and result.parent else []
    named = [
        *(culprit.sha for culprit, _ in pairs),
        *result.candidates,
        *(one.sha for one in result.suspects),
    ]
    if not planned.issuperset([*named, *filter(None, [result.merge])]):
        raise FirstbadError(
            "The bisect job's result names a commit outside the planned range, so it was refused."
        )
    if any(
        culprit.sha == parent.sha or not history.is_ancestor(repo, parent.sha, culprit.sha)
        for culprit, parent in pairs
    ):
        raise FirstbadError("The bisect job's result gives its culprit a false parent, so it was refused.")

    def described(commit: Commit | None) -> Commit | None:
        return _describe(repo, commit.sha) if commit and history.find(repo, commit.sha) else None

    return replace(
        result,
        good=described(result.good),
        bad=described(result.bad),
        culprit=described(result.culprit),
        parent=described(result.parent),
        suspects=tuple(history.describe(repo, (commit.sha for commit in result.suspects))),
        more=tuple(
            replace(
                further,
                culprit=_describe(repo, further.culprit.sha),
                parent=_describe(repo, further.parent.sha),
            )
            for further in result.more
        ),
    )


def _describe(repo: Repo, sha: str) -> Commit:
    return history.describe(repo, [sha])[0]
