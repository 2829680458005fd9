"""The predicate's body for a check that one exit code cannot settle."""

import json
import math
import shlex
import sys
from collections.abc import Sequence
from dataclasses import asdict
from itertools import accumulate
from typing import Any

from firstbad.judges.metric import MetricJudge
from firstbad.model import Failure
from firstbad.request import CommandCheck, Request
from firstbad.result import Odds
from firstbad.sandbox.command import CommandExecutor
from firstbad.sandbox.contract import Executor

MAX_REPEATS = 500
RISK = 0.005

_REPEAT = """\
# The failure is intermittent: a commit is bad when more than {allowed} of {runs} runs fail.
failures=0 runs=0 skips=0
while [ "$runs" -lt {runs} ]; do
(
{test}
)
case $? in
  0) runs=$((runs + 1)) ;;
  125) skips=$((skips + 1)); [ "$skips" -le "$runs" ] || exit 125 ;;
  *) runs=$((runs + 1)) failures=$((failures + 1)); [ "$failures" -le {allowed} ] || exit 1 ;;
esac
done
exit 0"""

_JUDGE = """\
# firstbad itself reads the {what}, so it must be installed.
beside=$(dirname "$(readlink -f "$(command -v firstbad)")")
for python in {python} "$beside/python" python3; do
  "$python" -P -c 'import firstbad' 2>/dev/null || continue
  exec "$python" -P -m firstbad.predicate.standalone "${{here:-$(dirname "$0")}}" {settings} {test}
done
echo 'This predicate needs firstbad installed.' >&2
exit 125"""


def repeated(executor: Executor, request: Request, failure: Failure, odds: Odds) -> str:
    from firstbad.predicate.hunting import hunting_script

    setup, test = _parts(executor, request)
    runs, allowed = repeats_needed(odds)
    return setup + _REPEAT.format(
        runs=runs, allowed=allowed, test=_after_reset(request, hunting_script(failure, test))
    )


def repeats_needed(odds: Odds) -> tuple[int, int]:
    """The fewest runs, and the failures allowed in them, that tell the culprit's rate from its parent's."""
    before = odds.parent.failures / odds.parent.runs
    after = odds.culprit.failures / (odds.culprit.runs + 2)  # Shrunk, as it is known from few runs.
    after = max(after, (before + odds.culprit.failures / odds.culprit.runs) / 2)
    runs = 1
    while True:
        at_most = zip(_at_most(runs, before), _at_most(runs, after), strict=True)
        risk, allowed = min((max(1 - good, bad), count) for count, (good, bad) in enumerate(at_most))
        if risk <= RISK or runs == MAX_REPEATS:
            return runs, allowed
        runs = min(math.ceil(runs * 1.15), MAX_REPEATS)


def measured(executor: Executor, request: Request, judge: MetricJudge, runs: int) -> str | None:
    """None when the test cannot be timed apart from its set-up."""
    if request.options.wall_time and not isinstance(request.check, CommandCheck):
        return None
    settings = {"metric": asdict(judge), "runs": runs, "reset": request.options.reset}
    return _judged(executor, request, "number", settings)


def pictured(executor: Executor, request: Request, models: Sequence[str]) -> str:
    return _judged(executor, request, "picture", {"image": request.options.image, "models": list(models)})


def _judged(executor: Executor, request: Request, what: str, settings: dict[str, Any]) -> str:
    setup, test = _parts(executor, request)
    words = {"python": sys.executable, "settings": json.dumps({"format": 1, **settings}), "test": test}
    return setup + _JUDGE.format(what=what, **{name: shlex.quote(word) for name, word in words.items()})


def _parts(executor: Executor, request: Request) -> tuple[str, str]:
    """The set-up, to run once, and the test. A replayed job's script is one piece."""
    setup = ""
    if isinstance(request.check, CommandCheck):
        whole, bare = (
            CommandExecutor(request.check, line, lambda path: False).script()
            for line in (request.options.setup, None)
        )
        setup = whole.removesuffix(bare)
    return setup, executor.script().removeprefix(setup)


def _after_reset(request: Request, test: str) -> str:
    return f"(\n{request.options.reset}\n) || exit 125\n{test}" if request.options.reset else test


def _at_most(runs: int, rate: float) -> list[float]:
    """The binomial distribution's running sum."""
    return list(accumulate(math.comb(runs, n) * rate**n * (1 - rate) ** (runs - n) for n in range(runs + 1)))
