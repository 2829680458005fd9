"""The result file and the outputs, with paths as later steps see them from outside our container."""

from dataclasses import replace
from pathlib import Path

from firstbad.action import releases
from firstbad.action.context import ActionContext
from firstbad.action.searching.isolation import host_path
from firstbad.hunt.storing import RESULT_FILE, write_result
from firstbad.result import Result, Step


def store_result(action: ActionContext, result: Result) -> None:
    """The engine has stored its own answer, which may have been followed up or refused since."""

    def outside(path: str | Path) -> str:
        return host_path(action.runner, Path(path)) if path else ""

    def logged(steps: tuple[Step, ...]) -> tuple[Step, ...]:
        return tuple(replace(step, log=outside(step.log)) for step in steps)

    stored = replace(
        result,
        predicate=result.predicate and outside(result.predicate),
        steps=logged(result.steps),
        confirmation=logged(result.confirmation),
        more=tuple(replace(other, confirmation=logged(other.confirmation)) for other in result.more),
    )
    write_result(stored, action.out)
    action.console.say(f"{result.status}: {result.summary}")
    culprit, parent = (commit.sha if commit else "" for commit in (result.culprit, result.parent))
    action.console.output({"status": result.status, "culprit": culprit, "parent": parent})
    action.console.output({"dependency": releases.dependency(result)})
    action.console.output({"result": outside(action.out / RESULT_FILE), "out": outside(action.out)})
