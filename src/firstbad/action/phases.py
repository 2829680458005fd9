"""The action's work in one job, or split so that the job which runs tested code can write nothing."""

import contextlib
import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from firstbad.action import isolation, searching, trust
from firstbad.action.deadline import deadline
from firstbad.action.events import Commented, Labelled, trigger_of
from firstbad.action.plan import Plan, Reply, Search
from firstbad.action.planning import plan_for, thread_of
from firstbad.action.record import is_full_id
from firstbad.action.reporting import Reporter, acknowledge
from firstbad.action.scene import Scene
from firstbad.action.verify import checked_result
from firstbad.errors import FirstbadError
from firstbad.hunt import rounds
from firstbad.hunt.dry_run import plan_lines
from firstbad.hunt.storing import RESULT_FILE, write_result
from firstbad.model import Status
from firstbad.report import markdown
from firstbad.result import Result, Step

PLAN_FILE = "plan.txt"


def run_phase(scene: Scene, started: float) -> None:
    phase = scene.inputs.phase
    plan = _make_plan(scene) if phase in ("all", "plan") else _given_plan(scene)
    if plan.reason:
        scene.console.say(plan.reason)
    if scene.inputs.options.dry_run:
        _show_plan(scene, plan)
    elif phase == "all":
        _all(scene, plan, started)
    elif phase == "plan":
        _hand_over(scene, plan)
    elif phase == "report":
        _report(scene, plan)
    elif plan.search and phase == "bisect":
        _bisect(scene, plan, plan.search, started)
    elif plan.search:
        _fan_out(scene, plan, plan.search, started)


def _given_plan(scene: Scene) -> Plan:
    """The `plan` input; else the one left in `out`, or a new one from the same event.

    The report phase never reads one from `out`, where tested code could have put it.
    """
    if scene.inputs.plan:
        return Plan.decode(scene.inputs.plan)
    if scene.inputs.phase != "report":
        with contextlib.suppress(OSError, ValueError):
            occasion, text = (scene.out / PLAN_FILE).read_text("ascii").split()
            if occasion == scene.runner.occasion:
                return Plan.decode(text)
    return replace(_make_plan(scene), planned_in="")


def _make_plan(scene: Scene) -> Plan:
    trigger = trigger_of(scene.runner, scene.inputs, scene.default_branch)
    if isinstance(trigger, Labelled | Commented) and (denial := trust.denial(scene, trigger.by)):
        return Plan(denial)
    first = scene.inputs.phase in ("all", "plan") and not scene.inputs.options.dry_run
    if first and (thread := thread_of(trigger)):
        acknowledge(scene, thread)
    return replace(plan_for(scene, trigger), planned_in=scene.runner.job)


def _show_plan(scene: Scene, plan: Plan) -> None:
    lines = plan_lines(searching.prepare(scene, plan.search)) if plan.search else []
    for line in lines:
        scene.console.say(line)
    scene.console.output({"plan": "", "search": "false"})
    scene.console.summarise(markdown.notice("Dry run", plan.reason, block="\n".join(lines)))


def _hand_over(scene: Scene, plan: Plan) -> None:
    search, fork = plan.search is not None, bool(plan.search and plan.search.fork)
    flags = {"search": json.dumps(search), "fork": json.dumps(fork)}
    scene.console.output({"plan": "" if plan.empty else plan.encode(), **flags})
    with contextlib.suppress(OSError):  # Only for a later phase that is not given the output.
        scene.out.mkdir(parents=True, exist_ok=True)
        (scene.out / PLAN_FILE).write_text(f"{scene.runner.occasion} {plan.encode()}\n", "ascii")
    Reporter(scene, plan).announce()


def _all(scene: Scene, plan: Plan, started: float) -> None:
    if refusal := trust.fork_refusal(scene, plan):
        plan = replace(plan, search=None, reply=refusal)

    def answer(search: Search, reporter: Reporter) -> Result:
        reporter.announce()
        return _search(scene, search, started, reporter.preview)

    _carry_out(scene, plan, answer)


def _report(scene: Scene, plan: Plan) -> None:
    def answer(search: Search, _: Reporter) -> Result:
        searching.obtain_ends(scene, search)
        return checked_result(scene.out / RESULT_FILE, scene.repo, search)

    _carry_out(scene, plan, answer)


def _carry_out(scene: Scene, plan: Plan, answer: Callable[[Search, Reporter], Result]) -> None:
    reporter = Reporter(scene, plan)
    try:
        reporter.revise_earlier_posts()
        if plan.reply:
            reporter.reply(plan.reply)
        elif plan.search:
            result = answer(plan.search, reporter)
            _keep(scene, result)
            reporter.deliver(result)
        elif plan.record and plan.record.kind == "baseline":
            reporter.record_baseline()
    except FirstbadError as error:
        if plan.thread:  # Nobody is left looking at "searching".
            reporter.reply(Reply("The search could not run", (error.cause, *error.next_steps)))
        raise
    finally:
        reporter.finish()


def _bisect(scene: Scene, plan: Plan, search: Search, started: float) -> None:
    if refusal := trust.fork_refusal(scene, plan):
        result = Result(Status.UNSUPPORTED, f"{refusal.headline}.", refusal.sentences)
    else:
        try:
            result = _search(scene, search, started, None)
        except FirstbadError as error:  # The report phase passes it on.
            _keep(scene, Result(Status.UNSUPPORTED, error.cause, error.next_steps))
            raise
    _keep(scene, result)


def _search(scene: Scene, search: Search, started: float, preview: Callable[[Result], None] | None) -> Result:
    request = searching.prepare(scene, search)
    return searching.run_search(scene, search, request, deadline(scene, started), preview)


def _fan_out(scene: Scene, plan: Plan, search: Search, started: float) -> None:
    inputs = scene.inputs
    scene.console.output({"commits": "[]", "out": isolation.as_the_job_sees(scene.runner, scene.out)})
    if inputs.phase == "probe" and not is_full_id(inputs.commit):
        raise FirstbadError("The probe phase needs a `commit`.", "Give it one of the round's `commits`.")
    if trust.fork_refusal(scene, plan):
        return  # The bisect phase says why.
    request = searching.within(searching.prepare(scene, search), deadline(scene, started))
    narrator = searching.Narrator(scene.console.say)
    with isolation.runner_closed(scene.runner, scene.folder):
        if inputs.phase == "probe":
            rounds.probe_commit(request, inputs.commit, narrator, scene.stop)
        else:
            commits = rounds.next_round(request, inputs.runners, narrator, scene.stop)
            scene.console.output({"commits": json.dumps(commits)})


def _keep(scene: Scene, result: Result) -> None:
    """The engine has stored its own answer, which may have been followed up or refused since."""
    write_result(_with_the_jobs_paths(scene, result), scene.out)
    scene.console.say(f"{result.status}: {result.summary}")
    scene.console.output(
        {
            "status": result.status,
            "culprit": result.culprit.sha if result.culprit else "",
            "parent": result.parent.sha if result.parent else "",
            "result": isolation.as_the_job_sees(scene.runner, scene.out / RESULT_FILE),
            "out": isolation.as_the_job_sees(scene.runner, scene.out),
        }
    )


def _with_the_jobs_paths(scene: Scene, result: Result) -> Result:
    """Later steps read the result from outside our container."""

    def seen(path: str) -> str:
        return path and isolation.as_the_job_sees(scene.runner, Path(path))

    def logged(steps: tuple[Step, ...]) -> tuple[Step, ...]:
        return tuple(replace(step, log=seen(step.log)) for step in steps)

    return replace(
        result,
        predicate=result.predicate and seen(result.predicate),
        steps=logged(result.steps),
        confirmation=logged(result.confirmation),
        more=tuple(replace(other, confirmation=logged(other.confirmation)) for other in result.more),
    )
