"""Journals of format 1 knew a run by a string, its `question`, and a verdict's kind only by its words."""

import hashlib
import json
import re
from dataclasses import replace
from typing import TypeVar

from firstbad.errors import Cause
from firstbad.hunt.runs.key import RunKey
from firstbad.model import Observation, Phase

BY_PERSON = "person"
_LIMIT = re.compile(r", name=(None|'.*'|\".*\"), limit=[^,]*\)$")

Entry = TypeVar("Entry", bound=Observation)


def question(key: RunKey) -> str:
    """What format 1 called a run with this key."""
    failure = key.failure
    if key.by_tests:
        hunt = [key.by_tests.ids_at, list(failure.tests), key.by_tests.narrow] if failure.tests else []
        asked = json.dumps([hunt, failure.runner, failure.timed_out, failure.missing_command])
        judge = f"tests:{hashlib.sha256(asked.encode()).hexdigest()[:16]}"
    elif key.by_picture:
        judge = " ".join(["picture", key.by_picture.path, *key.by_picture.models])
    else:
        fields = ("pattern", "path", "higher_is_better", "tolerated")
        judge = f"MetricJudge({', '.join(f'{name}={getattr(key.by_number, name)!r}' for name in fields)})"
    workflow, care = "own" if key.own_workflows else "given", "quick" if key.shortcuts else "careful"
    return f"{workflow}/{care}/{failure.step or ''}/{judge}"


def typed(seen: Entry) -> Entry:
    verdict = seen.verdict
    if picture := re.fullmatch(r"picture (\w+\.png)", verdict.reason):
        verdict = replace(verdict, picture=picture[1])
    elif re.match("nothing started: ", verdict.reason):
        verdict = replace(verdict, cause=Cause.NOT_STARTED)
    elif re.fullmatch("a person skipped it", verdict.reason):
        verdict = replace(verdict, cause=Cause.PERSON)
    # A search's numbers do not depend on its limit, which comes from as many runs as the ends happen to take.
    asked = seen.question if seen.phase is Phase.EXPLAIN else _LIMIT.sub(")", seen.question)
    return replace(seen, verdict=verdict, question=asked)
