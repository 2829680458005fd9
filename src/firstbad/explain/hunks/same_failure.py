"""Whether part of the culprit fails as the culprit does, or only because the rest of it is missing."""

import re
from collections.abc import Sequence

from firstbad.judges.error_lines import alike, name_an_error
from firstbad.model import Observation, Outcome, TestState

# A test that calls a function from a hunk left out fails under its usual id, but with another error.
_ERROR_KINDS = re.compile(
    r"\b[A-Z]\w*(?:Error|Exception)\b|error\[E\d+\]|error TS\d+|undefined: |\[build failed\]|not found"
    r"|No such file|Cannot find module|cannot find symbol|is not a function"
    r"|has no attribute|undefined reference"
)
# Or with the same kind of error, about another name.
_MISSING = re.compile(
    r"(?:\b(?:attribute|name|named|argument|module|reference to)|cannot find \w+) ['`]([\w.@-]+)['`]"
    r"|undefined: ([\w.]+)|\b(\w+)(?: is not (?:defined|a function)|: (?:command )?not found)"
)

# Folders, line numbers, addresses, times and counts of tests.
_INCIDENTAL = re.compile(
    r"(?<![\w./\\-])[\w./\\-]*[/\\]|(?::|line )\d+|0x[0-9a-f]+|\b[\d.]+ ?m?s\b|\b\d+ (?:pass|fail|skip|test)\w*"
)


def outcome(seen: Observation, at_culprit: Sequence[Observation]) -> Outcome:
    if seen.outcome is not Outcome.FAIL:
        return seen.outcome
    for pattern in (_ERROR_KINDS, _MISSING):
        usual = {found for known in at_culprit for found in pattern.findall(known.verdict.excerpt)}
        if not usual.issuperset(pattern.findall(seen.verdict.excerpt)):
            return Outcome.SKIP
    if not seen.verdict.tests:
        return Outcome.FAIL if any(_ends_alike(seen, known) for known in at_culprit) else Outcome.SKIP
    # Hunks that break only some of the hunted tests are not the whole cause.
    return Outcome.FAIL if any(_failed(known) <= _failed(seen) for known in at_culprit) else Outcome.PASS


def reads_differently(seen: Observation, at_culprit: Sequence[Observation]) -> bool:
    """Whether its failure reads differently, where the culprit's always reads the same."""
    excerpts = {_INCIDENTAL.sub("", known.verdict.excerpt) for known in at_culprit}
    return len(excerpts) == 1 and _INCIDENTAL.sub("", seen.verdict.excerpt) not in excerpts


def _ends_alike(seen: Observation, known: Observation) -> bool:
    errors = seen.verdict.error_lines, known.verdict.error_lines
    differ = all(map(name_an_error, errors)) and not alike(*errors)
    return (seen.exit_code, seen.step) == (known.exit_code, known.step) and not differ


def _failed(seen: Observation) -> set[str]:
    return {test for test, state in seen.verdict.tests.items() if state is TestState.FAILED}
