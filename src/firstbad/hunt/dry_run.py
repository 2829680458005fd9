"""What a search would do, with nothing run."""

from firstbad.git import history
from firstbad.hunt.runs.inputs import read_inputs
from firstbad.report.messages import fixes
from firstbad.report.messages import search as messages
from firstbad.report.safe import redact
from firstbad.request import Request
from firstbad.search.line import runs_needed


def plan_lines(request: Request) -> list[str]:
    with read_inputs(request) as inputs:
        good, bad, store = inputs.good, inputs.bad, inputs.store
        ends = request.line or history.describe(store, filter(None, (good, bad)))
        fix = request.options.find_fix
        older, newer = (bad, str(good)) if fix else (good, bad)
        size = len(request.line[1:] or history.parents_between(store, older, newer)) if older else None
        runs = runs_needed(size or 0) + 2 + 2 * request.options.confirm
        lines = (
            *inputs.notes,
            *([fixes.PLAN] if fix else []),
            *messages.plan(request, ends, size, runs, inputs.overlay.paths),
            *inputs.executor.plan(),
        )
        return [redact(line, (*request.secrets, *request.options.env.values())) for line in lines]
