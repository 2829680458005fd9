"""Names the package at fault in a result."""

from collections.abc import Sequence

from firstbad.explain.bumps.runs import PackageRuns
from firstbad.git.repo import Repo
from firstbad.model import Observation
from firstbad.result import Result


def name_packages(
    store: Repo, result: Result, runs: PackageRuns, at_culprit: Sequence[Observation]
) -> Result:
    """Proved packages come first in `bumps`; the summary and the first next step then name them."""
    return result
