"""What differs between two moments, with no word on whether it matters."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Literal

from firstbad.hunt.drift.runs import installed, moved
from firstbad.model import Observation
from firstbad.packages import version_order
from firstbad.request import Hints
from firstbad.result import Drift


def in_logs(hints: Hints) -> list[Drift]:
    """A log that stops early lacks the rest, so only what both logs have counts."""
    green, red = hints.green, hints.red
    images = [dict([job.runner.partition(" ")[::2]]) if job.runner else {} for job in (green, red)]
    runner = list(_differing("runner", *images))
    if all(images) and images[0].keys() != images[1].keys():
        runner = [Drift("runner", red.runner.partition(" ")[0], green.runner, red.runner)]
    return [
        *_differing("package", green.packages, red.packages),
        *_differing("toolchain", green.toolchains, red.toolchains),
        *_differing("action", green.actions, red.actions),
        *runner,
    ]


def between(old: Observation, today: Observation) -> Iterator[Drift]:
    before, after = installed(old), installed(today)
    for key in moved(old, today):
        gone, new = (
            {*one[key].versions} - {*other[key].versions} for one, other in ((before, after), (after, before))
        )
        if new:
            older, newer = (max(each, key=version_order, default=None) for each in (gone, new))
            yield Drift("package", after[key].name, older, newer)


def published_after(date: float, today: Observation) -> Iterator[Drift]:
    """For when the older packages could not be installed, so that their versions are unknown."""
    for package in installed(today).values():
        if package.published and package.published > date:
            yield Drift("package", package.name, None, package.versions[-1])


def merged(*lists: Iterable[Drift]) -> tuple[Drift, ...]:
    """Each name once, as its first list has it."""
    found: dict[tuple[str, str], Drift] = {}
    for each in (each for changes in lists for each in changes):
        found.setdefault((each.kind, each.name), each)
    return tuple(found.values())


def _differing(
    kind: Literal["package", "toolchain", "action", "runner"],
    green: Mapping[str, str],
    red: Mapping[str, str],
) -> Iterator[Drift]:
    return (
        Drift(kind, name, green[name], red[name])
        for name in sorted(green.keys() & red)
        if green[name] != red[name]
    )
