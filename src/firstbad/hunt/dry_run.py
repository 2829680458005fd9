"""What a search would do, with nothing run."""

from firstbad.git import history
from firstbad.hunt.opening import survey_ground
from firstbad.model import counted, short
from firstbad.report.safe import redact
from firstbad.request import Options, Request
from firstbad.search.line import runs_needed


def plan_lines(request: Request) -> list[str]:
    with survey_ground(request) as ground:
        ends = request.line or history.describe(ground.store, filter(None, (ground.good, ground.bad)))
        good, bad = (f"{end.id or short(end.sha)} {end.subject}" for end in (ends[0], ends[-1]))
        lines = [*ground.notes, f"Bad:  {bad}"]
        if ground.good is None:
            lines.append(f"Good: to be found by looking back from {request.options.since or 'the bad end'}")
        else:
            size = len(request.line[1:] or history.parents_between(ground.store, ground.good, ground.bad))
            noun = "checkpoint" if request.line else "commit"
            lines += [f"Good: {good}", f"Range: {counted(size, noun)}{_cost(size, request.options)}"]
        lines += [f"Overlay: {path}" for path in ground.overlay.paths]
        secrets = (*request.secrets, *request.options.env.values())
        return [redact(line, secrets) for line in (*lines, *ground.executor.plan())]


def _cost(size: int, options: Options) -> str:
    if options.flaky or options.measures:
        return "; the number of runs depends on the noise"
    return f", about {runs_needed(size) + 2 + 2 * options.confirm} runs"
