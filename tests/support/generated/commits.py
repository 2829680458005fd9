"""A seed becomes commits: a few plots, shuffled together with harmless edits, some of them on branches."""

from dataclasses import dataclass, field
from random import Random

from tests.support.generated.jest_project import JEST
from tests.support.generated.project import (
    FUNCTIONS,
    LAND_AGAIN,
    MEND,
    REVERT,
    UNDO,
    Edit,
    Plot,
    Project,
    changed,
)
from tests.support.generated.pytest_project import PYTEST
from tests.support.generated.ruff_project import RUFF
from tests.support.generated.truth import faults_of

MIX = ((PYTEST, 35), (JEST, 2), (RUFF, 63))  # A search with Jest costs as much as twenty with ruff.
MAX_COMMITS = 24


@dataclass(frozen=True)
class Revision:
    parents: tuple[int, ...]
    state: dict
    subject: str
    event: str
    reverts: int | None = None


@dataclass(frozen=True)
class Generated:
    project: Project
    commits: tuple[Revision, ...]  # The first is the good end, and the last the bad end.
    events: tuple[str, ...]
    faults: tuple
    command: str
    luck: str  # For the nth run of the flaky test: + passes, - fails.
    from_ci: bool
    explain: bool


@dataclass
class _Thread:
    """A plot as it unfolds."""

    plot: Plot
    function: str
    harm: Edit | None = None
    commit: int = 0
    replaced: dict = field(default_factory=dict)


def generate(seed):
    rng = Random(seed)
    (project,) = rng.choices([project for project, _ in MIX], [share for _, share in MIX])
    (ending,) = rng.choices(("culprit", "good fails", "flake"), (90, 4, 6 if project.flaky else 0))
    while True:
        commits, events = _draw(rng, project, ending)
        seen = [project.outcomes(commit.state) for commit in commits]
        faults = faults_of([commit.parents for commit in commits], seen)
        red = any(test.red for test in seen[-1].values())
        if len(commits) <= MAX_COMMITS and ending == (
            "culprit" if faults else "good fails" if red else "flake"
        ):
            break
    rate = rng.uniform(0.1, 0.5)
    luck = "".join("-" if rng.random() < rate else "+" for _ in range(5000))
    luck = "-" + luck if ending == "flake" else luck  # Somebody saw it fail.
    command, from_ci, explain = rng.choice(project.commands), rng.random() < 0.3, rng.random() < 0.1
    return Generated(project, commits, events, faults, command, luck, from_ci, explain)


def _draw(rng, project, ending):
    plots = _some(rng, project.plots, rng.randint(2, 4) if ending == "culprit" else rng.randint(1, 2))
    if ending == "good fails" or rng.random() < 0.1:
        plots.append(project.always_failed)
    if project.flaky and (ending == "flake" or rng.random() < 0.15):
        plots += _some(rng, project.flaky, 1)
    threads = [_Thread(plot, rng.choice(list(FUNCTIONS))) for plot in plots]
    state, events = project.start(rng), []
    for thread in threads:
        for event in thread.plot.before:
            if edit := event(rng, state, thread.function):
                state = changed(state, edit.facts)
                events.append(f"at first: {event.__name__}")
    commits = [Revision((), state, "Start the shop", "start")]
    turns = _turns(rng, threads, rng.randint(7, 20))
    merges = rng.choice((0, 0, 0, 1, 1, 2))
    for part in range(merges):
        for turn in _take(turns, rng.randint(0, len(turns) // (merges - part) - 2)):
            _commit(rng, project, commits, len(commits) - 1, *turn)
        _merge(rng, project, commits, _take(turns, rng.randint(2, 3 if part + 1 < merges else 7)))
    for turn in turns:
        _commit(rng, project, commits, len(commits) - 1, *turn)
    return tuple(commits), (*events, *(commit.event for commit in commits[1:] if commit.event != "harmless"))


def _some(rng, plots, count):
    return rng.choices(plots, [plot.weight for plot in plots], k=count)


def _take(turns, count):
    taken, turns[:count] = turns[:count], []
    return taken


def _turns(rng, threads, length):
    """(thread, event) for each commit, with each plot's events in their order. A harmless one has neither."""
    order = [at for at, thread in enumerate(threads) for _ in thread.plot.events]
    order += [None] * max(2, length - len(order))
    rng.shuffle(order)
    events = [iter(thread.plot.events) for thread in threads]
    return [(None, None) if at is None else (threads[at], next(events[at])) for at in order]


def _merge(rng, project, commits, turns):
    """The turns happen on a branch or beside it. A plot keeps to one side."""
    base = len(commits) - 1
    tips, sides, placed = [base, base], {}, []
    for thread, event in turns:
        side = int(rng.random() < 0.65)
        placed.append((sides.setdefault(id(thread), side) if thread else side, thread, event))
    extra, function = rng.random(), rng.choice(list(FUNCTIONS))
    if extra < 0.25:
        thread, side = _Thread(project.crossing, function), rng.randint(0, 1)
        placed += zip((side, 1 - side), (thread, thread), thread.plot.events, strict=True)
    elif extra < 0.5:  # A draft that is mended before it is merged.
        thread = _Thread(project.crossing, function)
        placed = [(1, thread, thread.plot.events[-1]), (1, thread, MEND), *placed]
    if not any(side for side, _, _ in placed):
        placed.append((1, None, None))
    for side, thread, event in placed:
        tips[side] = _commit(rng, project, commits, tips[side], thread, event)
    old, ours, theirs = (commits[at].state for at in (base, *tips))
    taken = {
        key: theirs.get(key)
        for key in old | theirs
        if theirs.get(key) != old.get(key) and (ours.get(key) == old.get(key) or rng.random() < 0.5)
    }
    commits.append(Revision(tuple(tips), changed(ours, taken), f"Merge branch '{function}'", "merge"))


def _commit(rng, project, commits, parent, thread, event):
    """An event that does not apply here gives way to a harmless edit."""
    state = commits[parent].state
    edit = _edit(rng, state, thread, event) if thread else None
    name = getattr(event, "__name__", event)
    while not edit or changed(state, edit.facts) == state:
        edit, name = rng.choice(project.harmless)(rng, state, rng.choice(list(FUNCTIONS))), "harmless"
    facts = edit.facts
    if name not in ("harmless", REVERT, UNDO, LAND_AGAIN) and rng.random() < 0.3:
        facts = project.harmless[0](rng, state, rng.choice(list(FUNCTIONS))).facts | facts
    reverts = thread.commit if name == REVERT else None
    if edit.mend:
        thread.harm, thread.commit = Edit(edit.subject, facts, edit.mend), len(commits)
        thread.replaced = {key: state.get(key) for key in facts}
    commits.append(Revision((parent,), changed(state, facts), edit.subject, name, reverts))
    return len(commits) - 1


def _edit(rng, state, thread, event):
    if callable(event):
        return event(rng, state, thread.function)
    if not (harm := thread.harm):
        return None
    if event == LAND_AGAIN:
        return Edit(rng.choice((harm.subject, f'Reapply "{harm.subject}"')), harm.facts, harm.mend)
    if event == MEND:
        return Edit(f"Fix {thread.function}", harm.mend)
    if changed(state, harm.facts) != state:  # It would not revert cleanly.
        return None
    return Edit(
        f'Revert "{harm.subject}"' if event == REVERT else f"Restore {thread.function}", thread.replaced
    )
