"""Ways to search sooner. Each may steer a search; none proves anything."""

import os
import re

from firstbad.ecosystems.dependency_files import is_dependency_file
from firstbad.git import history
from firstbad.hunt.bad_end import allowed_width
from firstbad.hunt.session import Session
from firstbad.model import Outcome, Phase
from firstbad.sandbox.runner import Reuse
from firstbad.sandbox.shell import builds, installs_dependencies, scripts_of, words_of
from firstbad.search.line import Outcomes

_ASKS_WHICH_COMMIT = re.compile(r"FIRSTBAD_SHA|\bgit\b")


def try_overlapping(session: Session, good: str) -> None:
    width = allowed_width(session)
    if width < session.options.jobs and not session.careful:
        session.note("Runs share outside state, so they were made one at a time.")
    if width > session.width:
        runs = session.run_all([(good, Reuse.SAME_COMMIT)] * 2, Phase.ANCHOR, width=width)
        if all(seen.outcome is Outcome.PASS for seen in runs):
            session.width = width
        else:
            session.note(
                "Simultaneous runs of the good end did not both pass, so runs were made one at a time."
            )


def try_reusing_installs(session: Session, good: str, suspects: int) -> None:
    """An install may serve other commits when the bad end still fails on the good end's."""
    executor = session.executor
    if session.careful or not (executor.setup_text and session.runner.installs(executor)):
        return
    if suspects <= 2:  # The trial would cost as much as it can save.
        session.reuses_installs = False
        return
    seen = session.run_all([(session.bad, Reuse.ANY_INSTALL)], Phase.ANCHOR)[0]
    if seen.outcome is not Outcome.FAIL and (
        builds(executor.setup_text)
        or session.runner.same_dependencies(executor, good, session.bad)
        or not _may_read_dependency_files(session)
    ):
        session.reuses_installs = False
        session.note("The set-up builds the commit's own code, so it ran for every commit.")


def _may_read_dependency_files(session: Session) -> bool:
    """Whether a change to them can be why the two ends' installs differ."""
    setup = session.executor.setup_text
    scripts = (history.read_file(session.store, session.bad, path) or b"" for path in scripts_of(setup))
    text = "\n".join([setup, *(script.decode(errors="replace") for script in scripts)])
    out_of_sight = any(os.path.isabs(word) and os.path.isfile(word) for word in words_of(setup)[:2])
    return (
        out_of_sight
        or installs_dependencies(text)
        or any(map(is_dependency_file, re.findall(r"[\w./-]+", text)))
    )


class Twins:
    """Commits with identical trees share a verdict, unless the check looks at more than the files."""

    def __init__(self, session: Session, good: str, bad: str) -> None:
        self._session = session
        self._trees: dict[str, str] = {}
        self._ends = {good: Outcome.PASS, bad: Outcome.FAIL}
        asks = _ASKS_WHICH_COMMIT.search(f"{session.executor.setup_text} {session.executor.command}")
        self._usable = not (session.careful or asks) and self._tree(good) != self._tree(bad)

    def verdict(self, sha: str, known: Outcomes) -> Outcome | None:
        if not self._usable:
            return None
        tree = self._tree(sha)
        alike = {said for other, said in {**known, **self._ends}.items() if self._tree(other) == tree}
        return alike.pop() if len(alike) == 1 and Outcome.SKIP not in alike else None

    def _tree(self, sha: str) -> str:
        if sha not in self._trees:
            self._trees[sha] = history.tree_of(self._session.store, sha)
        return self._trees[sha]
