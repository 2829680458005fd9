"""Whether part of the culprit fails as the culprit does, or only because the rest of it is missing."""

import re
from collections.abc import Sequence

from firstbad.model import Observation, Outcome, TestState

# A test that calls a function from a hunk left out fails under its usual id, but with another error.
_ERROR_KINDS = re.compile(
    r"\b[A-Z]\w*(?:Error|Exception)\b|error\[E\d+\]|error TS\d+|undefined: |\[build failed\]|not found"
    r"|No such file|Cannot find module|cannot find symbol|is not a function"
    r"|has no attribute|undefined reference"
)

# Folders, line numbers, addresses, times and counts of tests.
_INCIDENTAL = re.compile(
    r"(?<![\w./\\-])[\w./\\-]*[/\\]|(?::|line )\d+|0x[0-9a-f]+|\b[\d.]+ ?m?s\b|\b\d+ (?:pass|fail|skip|test)\w*"
)


def outcome(seen: Observation, at_culprit: Sequence[Observation]) -> Outcome:
    if seen.outcome is not Outcome.FAIL:
        return seen.outcome
    kinds = {kind for known in at_culprit for kind in _ERROR_KINDS.findall(known.verdict.excerpt)}
    if not kinds.issuperset(_ERROR_KINDS.findall(seen.verdict.excerpt)):
        return Outcome.SKIP
    if not seen.verdict.tests:
        return Outcome.FAIL if any(_exit(seen) == _exit(known) for known in at_culprit) else Outcome.SKIP
    # Hunks that break only some of the hunted tests are not the whole cause.
    return Outcome.FAIL if any(_failed(known) <= _failed(seen) for known in at_culprit) else Outcome.PASS


def reads_differently(seen: Observation, at_culprit: Sequence[Observation]) -> bool:
    """Whether its failure reads differently, where the culprit's always reads the same."""
    excerpts = {_INCIDENTAL.sub("", known.verdict.excerpt) for known in at_culprit}
    return len(excerpts) == 1 and _INCIDENTAL.sub("", seen.verdict.excerpt) not in excerpts


def _exit(seen: Observation) -> tuple[int | None, str | None]:
    return seen.exit_code, seen.step


def _failed(seen: Observation) -> set[str]:
    return {test for test, state in seen.verdict.tests.items() if state is TestState.FAILED}
