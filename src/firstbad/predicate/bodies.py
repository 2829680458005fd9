"""The predicate's body for a check that one exit code cannot settle."""

import json
import shlex
import sys
from dataclasses import asdict
from typing import Any

from firstbad.judges.settings import ByNumber, ByPicture, JudgeSettings
from firstbad.model import Failure
from firstbad.predicate.hunting import hunting_script
from firstbad.predicate.repeats import Repeats
from firstbad.request import CommandCheck, Request
from firstbad.sandbox.command import CommandExecutor
from firstbad.sandbox.interfaces import Executor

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


def body(
    request: Request, executor: Executor, failure: Failure, settings: JudgeSettings, repeats: Repeats
) -> str:
    if isinstance(settings, ByNumber):
        given = {"metric": asdict(settings), "runs": repeats.runs, "reset": request.options.reset}
        return _judged(executor, request, "number", given)
    if isinstance(settings, ByPicture):
        return _judged(executor, request, "picture", {"image": settings.path, "models": settings.models})
    if repeats == Repeats():
        return hunting_script(failure, executor.script(), settings.narrow)
    setup, test = _parts(executor, request)
    test = _after_reset(request, hunting_script(failure, test, settings.narrow))
    return setup + _REPEAT.format(runs=repeats.runs, allowed=repeats.allowed_failures, test=test)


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
