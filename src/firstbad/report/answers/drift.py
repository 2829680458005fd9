"""The words for a release, toolchain or action that is to blame, alone or beside a commit."""

import re
from collections.abc import Sequence
from dataclasses import replace

from firstbad.conclusions import Drifted, ProvedDrift
from firstbad.model import Status, counted, short
from firstbad.packages import NPM
from firstbad.report.answers import common
from firstbad.report.answers.words import Circumstances, Words
from firstbad.report.figures import first_few, what_ran
from firstbad.report.messages.drift import TOOL_NAMES, day
from firstbad.result import Drift, Result


@common.words.register
def _(drifted: Drifted, search: Circumstances) -> Words:
    if drifted.proved:
        summary = _what_broke(drifted.proved, search.what, search.request.options.confirm)
        return Words(f"No commit is to blame. {summary}", _cures(drifted.proved))
    if drifted.between:
        parent, later = map(short, drifted.between)
        summary = (
            f"Nobody is named: {parent} and {later} differ with the packages of their own dates, "
            "and not with those of one date."
        )
        return Words(summary, ("Look at what was published between the two, or give `--as-of` one date.",))
    then = f"the packages of {day(drifted.since)}" if drifted.since else "the green run's tools"
    summary = (
        f"No commit is to blame: {search.what} passes with {then}, but no single change could be proved."
    )
    return Words(summary, ("Pin what the last green run had, and then move one thing at a time.",))


def beside_commit(result: Result, proved: Sequence[ProvedDrift], tests: Sequence[str], each: int) -> Result:
    if not proved:
        return result
    also = _what_broke(proved, what_ran(tests, result.step, result.command), each)
    return replace(
        result,
        summary=f"{result.summary} Something outside the repository is to blame as well. {also} {_cure(proved[0])}",
        next_steps=(*result.next_steps, *_cures(proved)),
    )


def not_proved(result: Result, advice: Sequence[str]) -> Result:
    """What moved is more to go on than the general advice."""
    if result.drift and result.status is Status.GOOD_FAILS:
        advice = [
            f"These moved, and none is proved to be the cause: {first_few(result.drift, 5, _move)}. "
            + (advice[0] if advice else "Move them back one at a time."),
            *advice[1:],
        ]
        result = replace(
            result, next_steps=tuple(each for each in result.next_steps if each != common.LOOK_OUTSIDE)
        )
    return replace(result, next_steps=(*advice, *result.next_steps))


def _move(change: Drift) -> str:
    before, after = (_version(change, each) for each in (change.before, change.after))
    return f"`{change.name}` " + (f"from {before} to {after}" if before else f"to {after}")


def _version(change: Drift, version: str | None) -> str:
    return short(version or "") if change.kind == "action" else version or ""


def _what_broke(proved: Sequence[ProvedDrift], what: str, each: int) -> str:
    named, runs = " and ".join(map(_introduced, proved)), counted(each, "run")
    along = sorted({name for one in proved for name in one.along})
    same = (
        f"all else the same but {first_few(along, 3, str)}, which {'move' if along[1:] else 'moves'} with it"
        if along
        else "all else the same"
    )
    if len(proved) == 1:
        before = _version(proved[0].change, proved[0].change.before)
        return f"{named} broke {what}. It failed {runs}, and passed {each} with {before} and {same}."
    older = [f"{_title(one)} {_version(one.change, one.change.before)}" for one in proved]
    if proved[0].together:
        return (
            f"{named} broke {what}, and only together. "
            f"It failed {runs} with both, and passed {each} with either {' or '.join(older)} and {same}."
        )
    return f"{named} each broke {what}. It failed {runs} with each, and passed {each} with {' and '.join(older)}."


def _title(one: ProvedDrift) -> str:
    if one.package:
        return one.package.title or one.package.name
    return (
        f"`{one.change.name}` at"
        if one.change.kind == "action"
        else TOOL_NAMES.get(one.change.name, one.change.name)
    )


def _introduced(one: ProvedDrift) -> str:
    facts = []
    if package := one.package:
        facts += [f"published {day(package.published)}"] if package.published else []
        facts += [f"needed by {first_few(package.needed_by, 2, str)}"] if package.needed_by else []
    return f"{_title(one)} {_version(one.change, one.change.after)}" + (
        f" ({', '.join(facts)})" if facts else ""
    )


def _cures(proved: Sequence[ProvedDrift]) -> tuple[str, ...]:
    first, *others = map(_cure, proved)
    if proved[0].together:
        others = [f"Or {cure[0].lower()}{cure[1:]}" for cure in others]
    newest = " and ".join(f"{_title(one)} {_version(one.change, one.change.after)}" for one in proved)
    return first, *others, f"Then adapt to {newest} or report the fault there, and take the limit off."


def _cure(one: ProvedDrift) -> str:
    change, package = one.change, one.package
    if change.kind == "action":
        return f"Pin the action: `uses: {change.name.partition('@')[0]}@{change.before}`."
    if package is None:
        return f"Ask for {_title(one)} {change.before} by its number."
    along = f" Keep {first_few(one.along, 3, lambda name: f'`{name}`')} in step with it." if one.along else ""
    if package.registry == NPM:
        where = "`overrides` (`resolutions` for Yarn)" if package.needed_by else "its dependencies"
        entry = f'"{package.name}": "<{one.limit}"'
        return f"Add `{package.name}@<{one.limit}`: put `{entry}` under {where} in `package.json`.{along}"
    limit = re.sub(r"^(\d+(?:\.\d+)*?)(?:\.0)+$", r"\1", one.limit)
    where = (
        " where it is installed, such as `build-system.requires`"
        if package.temporary
        else " to your requirements"
    )
    return f"Add `{package.name}<{limit}`{where}.{along}"
