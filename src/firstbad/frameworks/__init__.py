"""Readers of test runners' output. They take any text, in time linear in its length."""

from collections.abc import Callable, Iterator, Sequence

from firstbad.frameworks import cargo, go, jest, junit, node, pytest, unittest, vitest
from firstbad.frameworks.lines import plain_lines
from firstbad.frameworks.report import Report
from firstbad.model import Failure

# Where one runner's output quotes another's, the earlier one here is the likelier outer one.
READERS: dict[str, Callable[[Sequence[str]], Report]] = {
    "pytest": pytest.read,
    "vitest": vitest.read,
    "jest": jest.read,
    "node:test": node.read,
    "go": go.read,
    "cargo": cargo.read,
    "unittest": unittest.read,
    "junit": junit.read,
}


def read_all(lines: Sequence[str]) -> Iterator[Report]:
    return (read(lines) for read in READERS.values())


def read_failure(log: str) -> Failure:
    """The runner and the failing tests that a log names; an empty failure when it names none."""
    for report in read_all(plain_lines(log)):
        if report.failed:
            return Failure(report.failed, report.runner)
    return Failure()
