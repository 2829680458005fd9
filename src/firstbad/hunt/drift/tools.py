"""Toolchains and actions: which to try in place of today's, and which of them is at fault."""

import re
import time
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime

from firstbad.conclusions import ProvedDrift
from firstbad.ecosystems.installed import COME_WITH_PYTHON
from firstbad.hunt.drift import changes
from firstbad.hunt.drift.runs import DriftRuns, passes
from firstbad.model import Observation
from firstbad.packages import NPM, PYPI, AsOf, version_order
from firstbad.request import CommandCheck, Request
from firstbad.result import Drift, Step
from firstbad.sandbox.interfaces import Executor

_DAY = 86400
_WHEELS_TAKE = 90 * _DAY  # After a new Python, before most packages have wheels for it.


def from_logs(request: Request) -> list[Drift]:
    """Those that a replay can move back."""
    if isinstance(request.check, CommandCheck):
        return []
    listed = changes.in_logs(request.hints)
    return [each for each in listed if each.kind in ("toolchain", "action") and each.before and each.after]


def of_date(
    request: Request, executor: Executor, date: float, runs: Iterable[Observation], script: str
) -> list[Drift]:
    """The Python or Node of that date, where the check uses it, does not pin it, and has a newer one today."""
    used = {
        package.registry for seen in runs for package in seen.packages if package.name not in COME_WITH_PYTHON
    }
    used |= {PYPI} if re.search(r"\b(python|pip|pytest|tox|nox|uv|poetry)[\d.]*\b", script) else set()
    used |= {NPM} if re.search(r"\b(node|np[mx]|pnpm|yarn)\b", script) else set()
    found = []
    for registry, name, then in ((PYPI, "python", _python_of(date)), (NPM, "node", _node_of(date))):
        if (
            registry in used
            and date < time.time() - 180 * _DAY
            and name not in request.hints.green.toolchains
            and (in_runs := executor.toolchain_in_place_of(name, then))
        ):
            today = request.hints.red.toolchains.get(name) or in_runs
            if version_order(_series(name, today)) > version_order(then):
                found.append(Drift("toolchain", name, then, today))
    return found


def moved_back(base: AsOf, tools: Iterable[Drift]) -> AsOf:
    old = sorted((each.kind, each.name, str(each.before)) for each in tools)
    return replace(
        base,
        toolchains=tuple((name, version) for kind, name, version in old if kind == "toolchain"),
        actions=tuple((name, commit) for kind, name, commit in old if kind == "action"),
    )


def prove_tools(runs: DriftRuns, base: AsOf, tools: list[Drift]) -> list[ProvedDrift]:
    """The check passes with all of them moved back, and fails with none."""
    needed = list(tools)
    for tool in tools:
        rest = [each for each in needed if each != tool]
        if rest and passes(runs.run(moved_back(base, rest))):
            needed = rest
    proved = []
    for tool in needed:
        rest = [each for each in needed if each != tool]
        last, first = _neighbours(runs, base, rest, tool)
        failing = [*rest, replace(tool, before=first)] if first != tool.after else rest
        passing = [*rest, replace(tool, before=last)]
        if confirmation := runs.confirmed(moved_back(base, passing), moved_back(base, failing)):
            change = replace(tool, before=last, after=first, proved=True)
            proved.append(ProvedDrift(change, tuple(map(Step.of, confirmation))))
    return proved


def _neighbours(runs: DriftRuns, base: AsOf, rest: list[Drift], tool: Drift) -> tuple[str | None, str | None]:
    """The last release series that passes, and the next."""
    between: list[str] = []
    if tool.kind == "toolchain" and tool.name in ("python", "node"):
        low, high = (int(_series(tool.name, str(each)).split(".")[-1]) for each in (tool.before, tool.after))
        numbers = range(low + 1, high)
        between = (
            [f"3.{n}" for n in numbers] if tool.name == "python" else [str(n) for n in numbers if n % 2 == 0]
        )
    tried = {}

    def is_bad(version: str) -> bool:
        tried[version] = runs.run(moved_back(base, [*rest, replace(tool, before=version)]))
        return not passes(tried[version])

    at = bisect_left(between, True, key=is_bad)
    first = between[at] if at < len(between) and runs.fails(tried[between[at]]) else tool.after
    return between[at - 1] if at else tool.before, first


def _series(name: str, version: str) -> str:
    return ".".join(re.findall(r"\d+", version)[: 2 if name == "python" else 1]) or "0"


def _python_of(date: float) -> str:
    """Since 3.8 there has been one each October."""
    day = datetime.fromtimestamp(date - _WHEELS_TAKE, UTC)
    return f"3.{max(day.year - (day.month < 10) - 2011, 6)}"


def _node_of(date: float) -> str:
    """The line that was in long-term support."""
    day = datetime.fromtimestamp(date, UTC)
    return str(max(2 * (day.year - (day.month < 11) - 2013), 8))
