"""How likely each commit of a line is to be the culprit, before any of them has run."""

from collections import Counter
from collections.abc import Mapping, Sequence

from firstbad.model import Outcome

UNEXPLAINED = 0.1  # The share of belief that stays spread over all commits.
OUTSIDE_CI_WINDOW = 0.002


def relevance(mentioned: Sequence[str], imported: Mapping[str, int]) -> dict[str, float]:
    """Files that the failure mentions come first, then those that its test imports, nearest first."""
    scores = {path: 0.1 / (1 + distance) ** 2 for path, distance in imported.items()}
    for rank, path in enumerate(mentioned):
        scores[path] = max(scores.get(path, 0), 1 / (1 + rank) ** 2)
    return scores


def weigh(
    line: Sequence[str],
    touched: Mapping[str, Sequence[str]],
    scores: Mapping[str, float],
    ci_verdicts: Mapping[str, Outcome],
    on_lines: Mapping[str, Sequence[str]],
) -> list[float] | None:
    """A weight for each commit of the line, or None when nothing is known.

    `touched` has the files that a commit changed; `on_lines` those where it changed a line of the traceback.
    """
    suspects = line[1:]
    changes = Counter(path for sha in suspects for path in touched.get(sha, ()) if path in scores)
    judged = {index: ci_verdicts[sha] for index, sha in enumerate(line) if sha in ci_verdicts}
    if not changes and not judged:
        return None
    # A file's score is shared among the commits that changed it: a busy file says little of each.
    evidence = [
        sum(scores[path] / changes[path] for path in touched.get(sha, ()) if path in scores)
        + sum(scores.get(path, 0) for path in on_lines.get(sha, ()))
        for sha in suspects
    ]
    floor = UNEXPLAINED * (sum(evidence) or 1) / len(suspects)
    green = max((index for index, outcome in judged.items() if outcome is Outcome.PASS), default=0)
    red = min(
        (index for index, seen in judged.items() if seen is Outcome.FAIL and index > green), default=len(line)
    )
    return [0.0] + [
        (floor + score) * (1 if green < index <= red else OUTSIDE_CI_WINDOW)
        for index, score in enumerate(evidence, start=1)
    ]
