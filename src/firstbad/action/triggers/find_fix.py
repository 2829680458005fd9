"""`/bisect fix`, or the input `find-fix`. Nothing has broken, so no breakage is reported and nobody is pinged."""

from dataclasses import replace

from firstbad.action.context import ActionContext
from firstbad.action.plan import Plan, PlannedSearch
from firstbad.action.triggers import find_failure, searches
from firstbad.action.triggers.slash_command import Command
from firstbad.errors import FirstbadError
from firstbad.report.errors import fixes as errors
from firstbad.request import Hints


def plan_from_inputs(action: ActionContext) -> Plan:
    """Nobody waits in a thread, so the answer goes to the job's summary and outputs alone."""
    return Plan(search=search_for_fix(action, Command(), None))


def search_for_fix(action: ActionContext, command: Command, red: PlannedSearch | None) -> PlannedSearch:
    """`red` is the failure that the comment points at, if any."""
    options = action.inputs.options
    if options.measures or options.image:
        raise errors.not_by_number_or_picture()
    # Unless they are meant for this, the inputs `good` and `bad` lie the other way round.
    good_input, bad_input = (options.good, options.bad) if options.find_fix else (None, None)
    given = command.good or good_input or action.clone.tip(action.default_branch) or action.default_branch
    good = searches.resolve(action, given)
    if red is None or command.bad:
        if not (ref := command.bad or bad_input):
            raise errors.no_failing_end()
        red = _at_commit(action, searches.resolve(action, ref), good, command)
    return replace(
        red,
        good=good,
        base="",
        hints=replace(red.hints, tests=command.tests or red.hints.tests),
        flaky=command.flaky,
        fork=red.fork or not all(map(action.clone.is_published, (good, red.bad))),
        fix=True,
    )


def _at_commit(action: ActionContext, bad: str, good: str, command: Command) -> PlannedSearch:
    """CI's failure there, unless another check is asked for. Else the test job: its own, or today's."""
    told = command.tests or action.inputs.command
    if not told and (red := find_failure.at_commit(action, bad, command.job)):
        return red.search("")
    try:
        search = searches.at_commit(action, bad, command.job)
    except FirstbadError:
        search = searches.at_commit(action, good, command.job)
    return replace(search, bad=bad, hints=Hints())
