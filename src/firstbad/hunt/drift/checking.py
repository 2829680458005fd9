"""What the dated runs say of themselves: where the date may not have held, and whether the check is steady."""

from collections import defaultdict
from dataclasses import replace

from firstbad.ecosystems import installed
from firstbad.hunt.runs import evidence
from firstbad.hunt.runs.session import Session
from firstbad.model import Observation, Outcome
from firstbad.report.messages import drift as messages


def disagreeing_runs(session: Session) -> list[Observation]:
    """Runs of one commit that both passed and failed with the same packages, whichever date gave them those."""
    alike: dict[object, list[Observation]] = defaultdict(list)
    for seen in session.dispatcher.observations:
        if (
            seen.key
            and (as_of := seen.key.as_of)
            and evidence.is_clean(seen)
            and seen.outcome is not Outcome.SKIP
        ):
            had = tuple((each.key, each.versions) for each in seen.packages)
            is_known = had and all(versions for _, versions in had)
            install = (had, as_of.toolchains, as_of.actions) if is_known else as_of
            alike[seen.sha, replace(seen.key, as_of=None), install].append(seen)
    return next((runs for runs in alike.values() if len({seen.outcome for seen in runs}) > 1), [])


def note_what_escaped(session: Session) -> None:
    runs = [seen for seen in session.dispatcher.observations if seen.key and seen.key.as_of]
    packages = [package for seen in runs for package in seen.packages if package.versions]
    asked = {package.key for seen in runs for package in seen.packages if package.asked}
    for host, status in session.runner.dated.refusals.items():
        session.note(messages.index_refused(host, status))
    if undated := sorted({package.name for package in packages if package.undated}):
        session.note(messages.undated(undated))
    if too_new := sorted(
        {f"{package.name} {package.versions[-1]}" for package in packages if package.too_new}
    ):
        session.note(messages.too_new(too_new))
    past_us = {
        each.name
        for each in packages
        if each.key not in asked and each.name not in installed.COME_WITH_PYTHON
    }
    if runs and not asked:
        session.note(messages.NOTHING_ASKED)
    elif past_us:
        session.note(messages.not_from_index(sorted(past_us)))
