"""Says where a run that was meant to install as of a date may not have."""

from firstbad.ecosystems import installed
from firstbad.hunt.runs.session import Session
from firstbad.report.messages import drift as messages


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
