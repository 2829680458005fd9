"""A commit passes with what there was at some date, and fails today: which of the changes is at fault?"""

from dataclasses import dataclass, replace

from firstbad.conclusions import ProvedDrift
from firstbad.hunt.drift import tools
from firstbad.hunt.drift.releases import ReleaseSearch
from firstbad.hunt.drift.runs import DriftRuns, passes
from firstbad.model import Observation
from firstbad.packages import AsOf
from firstbad.result import Drift


@dataclass(frozen=True)
class Past:
    """What there was when the check last passed."""

    time: float | None  # None when the check installs no package.
    tools: tuple[Drift, ...] = ()

    @property
    def as_of(self) -> AsOf:
        return tools.moved_back(AsOf(self.time), self.tools)


def find_causes(
    runs: DriftRuns, past: Past, old: Observation, today: AsOf
) -> tuple[list[ProvedDrift], AsOf | None]:
    """With the newest install that is known to pass. `old` is the run that passed with `past`."""
    with_old_tools = tools.moved_back(today, past.tools)
    if past.tools and (past.time is None or passes(runs.run(with_old_tools))):
        return tools.prove_tools(runs, today, list(past.tools)), with_old_tools
    assert past.time is not None
    search = ReleaseSearch(runs, past.time, old, with_old_tools)
    proved = search.proved()
    # The old packages were tried with today's tools first, so a tool is at fault as well.
    return proved + tools.prove_tools(runs, replace(today, time=past.time), list(past.tools)), search.cure
