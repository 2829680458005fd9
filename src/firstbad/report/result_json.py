"""The stored form of a result. Its fields are those of `result.py`, which exists to be this format."""

import re
from typing import Any

from firstbad import records
from firstbad.errors import FirstbadError
from firstbad.model import Status
from firstbad.result import Result

SCHEMA = 1
_FULL_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


def to_json(result: Result) -> dict[str, Any]:
    data: dict[str, Any] = {"schema": SCHEMA, **records.dump(result)}
    commits = [data[end] for end in ("good", "bad", "culprit", "parent")] + data["suspects"]
    commits += [further[end] for further in data["more"] for end in ("culprit", "parent")]
    for commit in commits:
        if commit and commit["id"] is None:
            del commit["id"], commit["label"]
    return data


def from_json(data: object) -> Result:
    """Read a result that may have come from a job which ran untrusted code."""
    if not isinstance(data, dict) or data.get("schema") != SCHEMA:
        raise FirstbadError(
            f"This is no result of schema {SCHEMA}.", "Read it with the version that wrote it."
        )
    try:
        result = records.load(Result, data, "result")
        _check(result)
    except records.Malformed as error:
        raise FirstbadError(f"The result is damaged: {error}.", "Run the search again.") from None
    return result


def _check(result: Result) -> None:
    named = [result.culprit is not None, result.parent is not None]
    if named != [result.status is Status.FOUND] * 2:
        raise records.Malformed("only the status `found` has a culprit and a parent")
    commits = [result.good, result.bad, result.culprit, result.parent, *result.suspects]
    steps = [*result.steps, *result.confirmation]
    for further in result.more:
        commits += [further.culprit, further.parent]
        steps += further.confirmation
    ids = [*(commit.sha for commit in commits if commit), *(step.sha for step in steps), *result.candidates]
    if not all(_FULL_ID.fullmatch(sha) for sha in ids + ([result.merge] if result.merge else [])):
        raise records.Malformed("a commit is not given by its full id")
