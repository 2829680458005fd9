"""A diagnostic has no name of its own, only a file and a message. So one may stand for another."""

import re
from collections import Counter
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

_Scope = tuple[bytes, ...]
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
    graph, store = session.graph(target), session.store
    today = _places(session, target.bad, symptoms, test.partition(": ")[0])
    later = graph.parents.keys() - graph.ancestors([found.culprit])
    writers = {place: history.writer_of(store, target.bad, *place) for place in today}
    for (path, line), sha in writers.items():
        on_mainline = history.last_to_change(store, found.culprit, target.bad, path, [line])
        if sha not in later or on_mainline.isdisjoint(later):
            return None
    scopes = _scopes(session, target.bad, today)

    def scopes_at(sha: str) -> Counter[_Scope]:
        whole_run(session, target, sha)
        return _scopes(session, sha, _places(session, sha, symptoms))

    # Git may credit a line to the commit that wrote one just like it in another function.
    # A line at the top level has an empty scope, which tells nothing.
    is_culprits = any(scopes & (scopes_at(found.culprit) - scopes_at(found.parent)))
    for sha in dict.fromkeys(filter(None, writers.values())):
        now, *before = (_of_kind(session, target, one, symptoms) for one in (sha, *graph.parents[sha]))
        is_new = len(now) > max(map(len, before), default=0) and (sha, now[-1]) != (target.bad, test)
        if is_new and (not is_culprits or scopes & (scopes_at(sha) - scopes_at(graph.parents[sha][0]))):
            return sha, now[-1]
    line_to_bad = graph.line(found.culprit, target.bad)
    return None if is_culprits else _outlived_by_second(session, target, found.parent, line_to_bad, symptoms)


def _places(
    session: Session, sha: str, symptoms: Collection[Symptom], file: str = ""
) -> list[tuple[str, int]]:
    places = {
        place
        for seen in session.runs_at(sha)
        for name, place in seen.verdict.places.items()
        if seen.verdict.symptoms.get(name) in symptoms and file in ("", name.partition(": ")[0])
    }
    parts = (place.rpartition(":") for place in sorted(places)[:MAX_UNDOING])
    return [(path, int(line)) for path, _, line in parts if line.isdecimal()]


def _scopes(session: Session, sha: str, places: Sequence[tuple[str, int]]) -> Counter[_Scope]:
    """For each place, the lines that enclose it by their indentation, such as its function and class."""
    found = Counter[_Scope]()
    for path, number in places:
        scope, depth = list[bytes](), None
        for line in reversed((history.read_file(session.store, sha, path) or b"").split(b"\n")[:number]):
            indent = len(line) - len(line.lstrip())
            if line.strip() and (depth is None or indent < depth):
                scope += [line.strip()] if depth is not None else []
                depth = indent
        found[tuple(scope)] += 1
    return found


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
