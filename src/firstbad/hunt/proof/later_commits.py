"""The break or fix must be today's. Which later commits could show that it was undone, and came again?"""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import pairwise

from firstbad.git import history
from firstbad.git.line_changes import LineChange, line_changes, saying
from firstbad.hunt.runs import evidence
from firstbad.hunt.runs.session import Session
from firstbad.hunt.runs.target import Target
from firstbad.hunt.weights import changed_failing_lines
from firstbad.model import Observation, Outcome, Verdict
from firstbad.report.messages import proof as messages
from firstbad.search.line import Flip, Line, Outcomes

MAX_UNDOING = 8
MAX_COMMITS = 20_000  # Beyond these, reading the changes costs more than a search.
MAX_PATHS = 200
MAX_SYMPTOMS = 6  # Changes of symptom that are followed. A message may be another at every commit.
_TURNS_OFF = re.compile(rb"(?i)skip|xfail|todo|ignore|disable|noqa|expectedFailure|\bx(it|test|describe)\b")
_ONLY_PUNCTUATION = re.compile(rb"""[\s()\[\]{},;:"'#/*]*""")


def later_line(session: Session, target: Target, flip: Flip) -> tuple[str, ...]:
    """From the flip's newer commit to the newer end: along its branch, and then the first parents."""
    mainline, (_, commit) = session.mainline(target), target.in_order(flip.passing, flip.failing)
    if flip.merge is None:
        if commit in mainline:
            return mainline[mainline.index(commit) :]
        return session.graph(target).line(commit, mainline[-1])
    on_branch = flip.branch[flip.branch.index(commit) :] if commit in flip.branch else (commit,)
    return (*on_branch, *mainline[mainline.index(flip.merge) :]) if flip.merge in mainline else on_branch


def may_undo(session: Session, target: Target, parent: str, line: Sequence[str]) -> list[str]:
    """Commits of the line, newest first, that revert or undo its first, turn the test off, or precede a new break."""
    culprit, between = line[0], line[1:-1][:MAX_COMMITS]
    if not between:
        return []
    shown = _shown_at_bad_end(session, target)
    first, changes = _changes(session, target, parent, line)
    # The test's name, and the lines that its failure quotes.
    names = {
        re.split(r"[:.]", test)[-1].partition("[")[0].encode(errors="replace")
        for test in target.failure.tests
    } - {b""}
    quoted = "\n".join(seen.verdict.excerpt for seen in session.runs_at(culprit)).encode(errors="replace")
    before = dict(zip(line[1:], line, strict=False))
    scores: dict[str, int] = {}
    for sha, change in changes.items():
        undone = _weight(*_undone(first, change))
        edited = (text for text in change.removed if any(name in text for name in names) or text in quoted)
        turned_off = any(map(_TURNS_OFF.search, change.added)) or _weight(edited) > 0
        scores[sha] = scores.get(sha, 0) + undone + turned_off
        lands_again = first.removed and first.added <= change.added and first.removed <= change.removed
        scores[before[sha]] = scores.get(before[sha], 0) + (_weight(*first) if lands_again else 0)
    if shown and not (session.request.line or target.finds_fix):
        for sha in changed_failing_lines(session, (culprit, target.bad), shown, set(shown.files)):
            scores[before.get(sha, culprit)] = scores.get(before.get(sha, culprit), 0) + 1
    reverts = _saying_revert(session, culprit, between)
    suspects = [sha for sha in between if sha in reverts or scores.get(sha)]
    likeliest = set(sorted(suspects, key=lambda sha: (sha not in reverts, -scores.get(sha, 0)))[:MAX_UNDOING])
    if len(suspects) > MAX_UNDOING:
        session.note(messages.not_all_undoing_tested(culprit, len(suspects), MAX_UNDOING))
    return [sha for sha in reversed(between) if sha in likeliest]


def undone_unseen(
    session: Session, target: Target, parent: str, line: Sequence[str], known: Outcomes
) -> Sequence[str]:
    """From an untestable commit that undoes the line's first, to the next that is known to be like it.

    It counts if it says that it reverts, or if what it undid is back by then.
    """
    untestable = [sha for sha in line[1:-1] if known.get(sha) is Outcome.SKIP]
    if not untestable:
        return ()
    first, changes = _changes(session, target, parent, line)
    reverts = _saying_revert(session, line[0], untestable)
    for sha in reversed(untestable):
        rest = line[line.index(sha) :]
        hidden = rest[
            : next((at for at, one in enumerate(rest) if known.get(one) is target.outcome_after), len(rest))
            + 1
        ]
        undone = _undone(first, changes.get(sha, LineChange()))
        if _weight(first.removed) and not _weight(undone.removed):
            undone = LineChange()  # To write those lines in a third way undoes nothing.
        later = (changes[one] for one in hidden[1:] if one in changes)
        if sha in reverts or any(
            _weight(undone.added & one.added, undone.removed & one.removed) for one in later
        ):
            return hidden
    return ()


def between_symptoms(session: Session, target: Target, line: Sequence[str]) -> Iterator[str]:
    """Commits to run, until each change of the symptom along the line lies between neighbours."""
    asked: set[str] = set()
    while True:
        known = symptoms_along(session, target, line)
        changes = [(older, newer) for older, newer in pairwise(known) if known[older] != known[newer]]
        tried = dict.fromkeys(
            {seen.sha for seen in session.observations if seen.outcome is Outcome.SKIP} | asked, Outcome.SKIP
        )
        picks = (
            Line(line[line.index(older) : line.index(newer) + 1]).choose(tried)
            for older, newer in changes[::-1]
        )
        sha = next((pick[0] for pick in picks if pick), None)
        if sha is None or len(changes) > MAX_SYMPTOMS:
            return
        asked.add(sha)
        yield sha


def symptoms_along(session: Session, target: Target, line: Sequence[str]) -> dict[str, Hashable]:
    """How the tests that fail at the line's start fail at each commit that has run, oldest first."""
    runs: dict[str, list[Observation]] = {}
    for seen, said in evidence.readings(session, target):
        if said is Outcome.FAIL and (seen.verdict.symptoms or not target.failure.tests):
            runs.setdefault(seen.sha, []).append(seen)
    tests = [test for test in evidence.hunted_tests(runs.get(line[0], ())) if test in target.failure.tests]
    # A message that differs between two runs of one commit says nothing of the next.
    steady = all(len({_symptom(seen, tests, True) for seen in made}) == 1 for made in runs.values())
    return (
        {sha: _symptom(runs[sha][-1], tests, steady) for sha in line if sha in runs}
        if line[0] in runs
        else {}
    )


def _symptom(seen: Observation, tests: Iterable[str], with_message: bool) -> Hashable:
    symptoms = [seen.verdict.symptoms.get(test) for test in tests]
    if with_message:
        return tuple(symptoms) or seen.verdict.error_lines
    return tuple(symptom and (symptom.kind, symptom.phase) for symptom in symptoms)


def _shown_at_bad_end(session: Session, target: Target) -> Verdict | None:
    return next((seen.verdict for seen in session.runs_at(target.bad) if seen.verdict.files), None)


def _changes(
    session: Session, target: Target, parent: str, line: Sequence[str]
) -> tuple[LineChange, dict[str, LineChange]]:
    """Of the line's first commit, and of the later ones."""
    shown = _shown_at_bad_end(session, target)
    paths = _paths(session, target, parent, line[0], shown.files if shown else ())
    changes = line_changes(session.store, list(pairwise([parent, *line[: MAX_COMMITS + 2]])), paths)
    return changes.pop(line[0], LineChange()), changes


def _undone(first: LineChange, later: LineChange) -> LineChange:
    return LineChange(first.added & later.removed, first.removed & later.added)


def _saying_revert(session: Session, culprit: str, shas: Sequence[str]) -> set[str]:
    return saying(session.store, shas, "revert", (culprit[:7], session.describe([culprit])[0].subject))


def _weight(*lines: Iterable[bytes]) -> int:
    return sum(len(text) for some in lines for text in some if not _ONLY_PUNCTUATION.fullmatch(text))


def _paths(
    session: Session, target: Target, parent: str, culprit: str, mentioned: Sequence[str]
) -> list[str]:
    """The files of the failure and of the culprit, by their names at the culprit and at the newer end."""
    then = [path for seen in session.runs_at(culprit) for path in seen.verdict.files]
    tests = [test.partition(":")[0] for test in target.failure.tests if "/" in test.partition(":")[0]]
    own = [change.path for change in history.changes(session.store, parent, culprit, renames=False)]
    paths = dict.fromkeys([*mentioned, *then, *filter(_is_inside, tests), *own])
    for change in history.changes(session.store, culprit, target.ends[1]):
        if change.status == "R" and (change.path in paths or change.old_path in paths):
            paths |= dict.fromkeys((change.old_path, change.path))
    return list(paths)[:MAX_PATHS]


def _is_inside(path: str) -> bool:
    return not path.startswith("/") and ".." not in path and path.isprintable()
