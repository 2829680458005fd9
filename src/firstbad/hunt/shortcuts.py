"""Tries out the ways to search sooner. Each may steer a search; none proves anything."""

import os
import re
from dataclasses import replace

from firstbad.ecosystems.dependency_files import is_dependency_file
from firstbad.ecosystems.installs import installs_dependencies
from firstbad.git import history
from firstbad.hunt.modes.mode import Mode
from firstbad.hunt.runs.session import Session
from firstbad.hunt.runs.target import Target
from firstbad.model import Outcome, Phase
from firstbad.report.messages import search as messages
from firstbad.sandbox.run_request import Reuse
from firstbad.sandbox.shell import builds, scripts_of, words_of
from firstbad.text import decode


def choose_shortcuts(mode: Mode, target: Target) -> Target:
    if not target.shortcuts.allowed:
        return target
    target = target.overlapping(_width(mode, target))
    target = _with_needed_steps(mode.session, target)
    shares = mode.shares_installs and _install_serves_others(mode.session, target, Phase.ANCHOR)
    return replace(target, shortcuts=replace(target.shortcuts, shares_installs=shares))


def try_sharing_installs(session: Session, target: Target) -> Target:
    """For the hunks of a culprit that was the only commit, so that the search had no use for the trial."""
    if target.shortcuts.shares_installs is not None:
        return target
    shares = _install_serves_others(session, target, Phase.EXPLAIN)
    return replace(target, shortcuts=replace(target.shortcuts, shares_installs=shares))


def _width(mode: Mode, target: Target) -> int:
    """Runs may overlap when two of the good end have passed side by side."""
    session = mode.session
    width = session.most_at_once(target) if mode.overlaps else 1
    if width < session.options.jobs:
        session.note(messages.SHARED_STATE if mode.overlaps else messages.ONE_AT_A_TIME)
    if width <= target.shortcuts.width:
        return width
    assert target.good
    for _ in range(mode.overlap_trials):
        runs = session.run_all(
            target.overlapping(width), [(target.good, Reuse.SAME_COMMIT)] * 2, Phase.ANCHOR
        )
        if all(seen.outcome is Outcome.PASS for seen in runs):
            return width
    session.note(messages.OVERLAP_FAILED)
    return 1


def _with_needed_steps(session: Session, target: Target) -> Target:
    """The failure has shown without the earlier steps. The good end must pass without them too."""
    assert target.good
    runs = [seen for seen in session.runs_at(target.good) if seen.left_out]
    if not (target.shortcuts.leaves_out_steps and any(seen.outcome is Outcome.PASS for seen in runs)):
        return target.leaving_out_steps(False)
    session.note(messages.steps_left_out(runs[-1].left_out))
    return target


def _install_serves_others(session: Session, target: Target, phase: Phase) -> bool | None:
    """It does when the bad end still fails on the good end's."""
    executor = session.executor(target)
    if not (executor.setup_text and session.runner.installs(executor)):
        return True
    if phase is Phase.ANCHOR and len(session.graph(target).parents) <= 2:
        return None  # The trial would cost as much as it can save.
    assert target.good
    if session.run(target, target.bad, phase, Reuse.ANY_INSTALL).outcome is not Outcome.FAIL and (
        builds(executor.setup_text)
        or session.runner.same_dependencies(executor, target.good, target.bad)
        or not _may_read_dependency_files(session, target)
    ):
        session.note(messages.SET_UP_BUILDS)
        return False
    return True


def _may_read_dependency_files(session: Session, target: Target) -> bool:
    """Whether a change to them can be why the two ends' installs differ."""
    setup = session.executor(target).setup_text
    scripts = (history.read_file(session.store, target.bad, path) or b"" for path in scripts_of(setup))
    text = "\n".join([setup, *map(decode, scripts)])
    out_of_sight = any(os.path.isabs(word) and os.path.isfile(word) for word in words_of(setup)[:2])
    return (
        out_of_sight
        or installs_dependencies(text)
        or any(map(is_dependency_file, re.findall(r"[\w./-]+", text)))
    )
