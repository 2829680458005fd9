"""The form of the statistical searches.

Each is a generator that yields the commit to run next, is sent what the run showed, and returns its
conclusion. It asks for one run at a time, and the same answers always bring the same questions, so replaying
a journal resumes it.
"""

from collections.abc import Callable, Generator
from typing import NamedTuple, TypeVar, cast

from firstbad.model import Phase
from firstbad.search.graph import Graph

Answer = TypeVar("Answer")
Conclusion = TypeVar("Conclusion")


class Probe(NamedTuple):
    sha: str
    phase: Phase


def drive(search: Generator[Probe, Answer, Conclusion], run: Callable[[Probe], Answer]) -> Conclusion:
    try:
        probe = next(search)
        while True:
            probe = search.send(run(probe))
    except StopIteration as end:
        return cast(Conclusion, end.value)


def merged_lines(graph: Graph, merge: str, main_parent: str) -> list[tuple[str, ...]]:
    """The branches that a commit brought in, each from the commit that it grew from."""
    others = (parent for parent in graph.parents.get(merge, ()) if parent != main_parent)
    return [line for parent in others if len(line := graph.side(merge, main_parent, parent)) > 1]
