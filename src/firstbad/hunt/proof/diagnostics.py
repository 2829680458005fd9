"""A diagnostic has no name of its own, only a file and a message. So one may stand for another."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise

from firstbad.conclusions import Found
from firstbad.git import history
from firstbad.git.line_changes import LineChange, line_changes
from firstbad.hunt.proof.later_commits import MAX_COMMITS, MAX_PATHS, MAX_UNDOING
from firstbad.hunt.proof.whole_command import whole_run
from firstbad.hunt.runs.session import Session
from firstbad.hunt.runs.target import Target
from firstbad.model import Symptom

_SECOND = " #2"
_UNPARSED = re.compile(r"(?i)syntax|pars(e|ing) error|\bE999\b")


def no_more_than_before(
    symptoms: Collection[Symptom], before: Mapping[str, Symptom], after: Mapping[str, Symptom]
) -> str | None:
    """Its earlier id, when the culprit adds none of its kind and so can only have moved it."""
    earlier, now = (
        [name for name, had in failures.items() if had in symptoms] for failures in (before, after)
    )
    gone = [name for name in earlier if name not in now]
    return (gone or earlier)[0] if len(earlier) >= len(now) > 0 else None


def out_of_unparsed_file(session: Session, parent: str, culprit: str, before: Mapping[str, Symptom]) -> bool:
    """Whether the culprit took lines from a file whose syntax error kept the tool from reading them."""
    unparsed = {name.partition(": ")[0] for name in before if _UNPARSED.search(name.partition(": ")[2])}
    if not unparsed:
        return False
    changed = [change.path for change in history.changes(session.store, parent, culprit, renames=False)]
    sides = (
        [path for path in changed if (path in unparsed) is inside][:MAX_PATHS] for inside in (True, False)
    )
    source, rest = (
        line_changes(session.store, [(parent, culprit)], paths).get(culprit, LineChange()) for paths in sides
    )
    return bool((source.removed & rest.added) - {b""})


def later_instance(
    session: Session, target: Target, found: Found, test: str, symptoms: Collection[Symptom]
) -> tuple[str, str] | None:
    """The commit and id of a later one of its kind, when the culprit's has gone and that one is today's."""
    graph, writers = session.graph(target), _writers(session, target, test, symptoms)
    older = graph.ancestors([found.culprit])
    if any(sha in older or sha not in graph.parents for sha in writers):
        return None
    for sha in writers:
        now, *before = (_of_kind(session, target, one, symptoms) for one in (sha, *graph.parents[sha]))
        if len(now) > max(map(len, before), default=0) and (sha, now[-1]) != (target.bad, test):
            return sha, now[-1]
    return _outlived_by_second(session, target, found.parent, graph.line(found.culprit, target.bad), symptoms)


def _writers(session: Session, target: Target, test: str, symptoms: Collection[Symptom]) -> list[str]:
    """The commits that wrote the lines at which the bad end has this diagnostic."""
    places = {
        place
        for seen in session.runs_at(target.bad)
        for name, place in seen.verdict.places.items()
        if seen.verdict.symptoms.get(name) in symptoms and name.partition(": ")[0] == test.partition(": ")[0]
    }
    lines = (place.rpartition(":") for place in sorted(places)[:MAX_UNDOING])
    shas = (history.writer_of(session.store, target.bad, path, int(line)) for path, _, line in lines)
    return list(dict.fromkeys(filter(None, shas)))


def _of_kind(session: Session, target: Target, sha: str, symptoms: Collection[Symptom]) -> list[str]:
    verdict = whole_run(session, target, sha).verdict
    return [name for name in verdict.failed if verdict.symptoms.get(name) in symptoms]


def _outlived_by_second(
    session: Session, target: Target, parent: str, line: Sequence[str], symptoms: Collection[Symptom]
) -> tuple[str, str] | None:
    """The commit and id of a second one of its kind, when the first went with the culprit's lines just after it."""
    store, culprit = session.store, line[0]
    own = {change.path for change in history.changes(store, parent, culprit, renames=False)}
    own |= {change.path for change in history.changes(store, culprit, target.bad) if change.old_path in own}
    pairs = list(pairwise(line[:MAX_COMMITS]))
    changes = line_changes(store, [(parent, culprit), *pairs], sorted(own)[:MAX_PATHS])
    added = changes.get(culprit, LineChange()).added - {b""}
    undoing = [(before, sha) for before, sha in pairs if sha in changes and added & changes[sha].removed]

    def second(sha: str) -> str | None:
        return next(
            (name for name in _of_kind(session, target, sha, symptoms) if name.endswith(_SECOND)), None
        )

    for before, sha in undoing[:MAX_UNDOING]:
        if (name := second(before)) and not second(sha):
            return before, name
    return None
