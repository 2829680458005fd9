"""How many runs an intermittent failure takes. It needs no NumPy, so that any answer can give the price."""

import math

RAREST = 0.02  # The bad end runs until a failure this frequent would have shown.


def runs_to_see(confidence: float, rate: float = RAREST) -> int:
    return math.ceil(math.log(1 - confidence) / math.log(1 - min(rate, 0.999)))


def expected_runs(rate: float, commits: int, confidence: float) -> int:
    """The bits to learn, over what one run can teach when only bad commits fail (a Z-channel's capacity).

    The bits are the culprit's place, the certainty asked for, and about four for the unknown rates.
    """
    rate = min(max(rate, 1e-3), 0.999)
    capacity = math.log2(1 + rate * (1 - rate) ** ((1 - rate) / rate))
    return math.ceil((math.log2(max(commits, 1) / (1 - confidence)) + 4) / capacity)
