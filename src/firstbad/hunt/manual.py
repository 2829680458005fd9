"""A search that a person judges. Their answers are its only state, so to undo one is to drop it."""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

from firstbad.errors import FirstbadError
from firstbad.git import history
from firstbad.hunt import explaining
from firstbad.hunt.manual_asking import BY_PERSON, SKIPPED, Action, Ask, ask_about
from firstbad.hunt.opening import open_session
from firstbad.hunt.progress import Listener
from firstbad.hunt.session import Session
from firstbad.hunt.storing import store_result
from firstbad.model import Outcome, Phase, Status, counted, short
from firstbad.request import Request
from firstbad.result import Result, Step
from firstbad.sandbox import journal
from firstbad.search.back import step_back
from firstbad.search.descent import Descent, Flip, Probe
from firstbad.search.line import runs_needed


class _Next(NamedTuple):
    sha: str
    phase: Phase
    progress: str


def hunt_manual(
    request: Request, ask: Ask, listener: Listener, finish: Callable[[Result], Result] = lambda result: result
) -> Result:
    with open_session(request, listener, threading.Event()) as session:
        result = _Interview(session, ask).conduct()
        result = explaining.explain(session, explaining.survey(session, result))  # Neither makes a run here.
        listener.message(f"The report is in {session.out}")
        return store_result(session, finish(result))


class _Interview:
    def __init__(self, session: Session, ask: Ask) -> None:
        self._session = session
        self._ask = ask
        self._vouched = {session.bad: Outcome.FAIL} | ({session.good: Outcome.PASS} if session.good else {})
        self._given_good = session.good
        self._tree_of = cache(partial(history.tree_of, session.store))
        if session.good and self._tree_of(session.good) == self._tree_of(session.bad):
            raise FirstbadError(
                "The good end and the bad end hold the same files, so there is nothing to bisect.",
                "Choose an earlier `--good`.",
            )
        for phase in (Phase.ANCHOR, Phase.SEARCH):
            session.dispatcher.recall(phase, BY_PERSON)

    def conduct(self) -> Result:
        session = self._session
        while isinstance(step := self._next_step(), _Next):
            answer = ask_about(session, step.sha, step.phase, step.progress, self._ask)
            if answer is Action.QUIT:
                return self._incomplete()
            if isinstance(answer, Action):
                self._undo()
            else:
                session.observations.append(answer)
                if answer.outcome is Outcome.SKIP:
                    session.listener.message(f"Skipped {short(answer.sha)}: {answer.verdict.reason}.")
            path = session.out / journal.FILE_NAME
            search = journal.read(path, header_only=True).search
            journal.Journal(path, journal.Contents(search, tuple(session.observations)))
        return step

    def _undo(self) -> None:
        answers = self._session.observations
        skipped_for_them = [
            seen.outcome is Outcome.SKIP and seen.verdict.reason != SKIPPED for seen in answers
        ]
        if all(skipped_for_them):
            self._session.listener.message("There is no answer to take back.")
            return
        del answers[max(place for place, automatic in enumerate(skipped_for_them) if not automatic) :]

    def _next_step(self) -> _Next | Result:
        """A commit with the same files as one that was answered is not asked about."""
        known = {seen.sha: seen.outcome for seen in self._session.observations} | self._vouched
        while isinstance(step := self._advise(known), _Next):
            twin = next((sha for sha in known if self._tree_of(sha) == self._tree_of(step.sha)), None)
            if twin is None:
                break
            known[step.sha] = known[twin]
        return step

    def _advise(self, known: dict[str, Outcome]) -> _Next | Result:
        session = self._session
        session.good, session.candidates = self._given_good, ()
        good = self._from_merge_base(self._given_good, known) if self._given_good else self._look_back(known)
        if not isinstance(good, str):
            return good
        session.good = good
        descent = Descent(session.graph(good, session.bad), good, session.bad)
        advice = descent.advise(known)
        if isinstance(advice, Probe):
            session.candidates = descent.candidates(known)
            left = (
                len(session.candidates) if advice.line == descent.mainline.shas else advice.high - advice.low
            )
            to_go = counted(max(runs_needed(left), 1), "answer")
            return _Next(
                advice.shas[0], Phase.SEARCH, f"{counted(left, 'suspect')} left, about {to_go} to go."
            )
        if isinstance(advice, Flip):
            return self._found(advice)
        return self._result(
            Status.RANGE,
            f"By a person's answers, the culprit is one of {counted(len(advice.candidates), 'commit')}: "
            "those between the last good and the first bad were skipped.",
            candidates=advice.candidates,
            next_steps=("Read these commits, or make them testable with `--setup` or `--overlay`.",),
        )

    def _from_merge_base(self, good: str, known: dict[str, Outcome]) -> str | _Next | Result:
        session = self._session
        bases = [good] if session.request.line else history.merge_bases(session.store, good, session.bad)
        if bases in ([], [session.bad]):
            why = "is newer than the bad end" if bases else "has no history in common with the bad end"
            raise FirstbadError(f"The good end {why}.", "Choose a good commit among the bad one's ancestors.")
        for base in bases:
            if base not in known:
                return _Next(
                    base, Phase.ANCHOR, "The good end is on another branch; this is where they parted."
                )
            if known[base] is Outcome.PASS:
                return base
        return self._result(
            Status.GOOD_FAILS,
            f"By a person's answer, the merge base {short(bases[0])} is not good, so the fault may be older.",
            next_steps=("Search again with an older `--good`, or with none.",),
        )

    def _look_back(self, known: dict[str, Outcome]) -> str | _Next | Result:
        session = self._session
        dated = history.mainline(session.store, session.bad)
        mainline = [sha for sha, _ in dated]
        if good := next((sha for sha in reversed(mainline) if known.get(sha) is Outcome.PASS), None):
            return good
        start = 1
        if session.options.since:
            since = history.read_date(session.store, session.options.since)
            start = next((place for place, (_, time) in enumerate(dated) if time <= since), len(dated))
        # A command may go on to try between the strides; a person has had enough at the first commit.
        if known.get(mainline[-1]) is not Outcome.FAIL and (
            sha := step_back(mainline, history.tagged(session.store), known, start)
        ):
            return _Next(
                sha, Phase.ANCHOR, f"Looking for a good end, {counted(mainline.index(sha), 'commit')} back."
            )
        return self._result(
            Status.GOOD_FAILS,
            "By a person's answers, no commit back to the first is good.",
            next_steps=("If you know a commit that is good, give it as `--good`.",),
        )

    def _found(self, flip: Flip) -> Result:
        culprit, parent = self._session.describe_all([flip.culprit, flip.parent])
        asked = {seen.sha: Step.of(seen) for seen in self._session.observations}
        sides = ((flip.culprit, Outcome.FAIL), (flip.parent, Outcome.PASS))
        together = "; its parents are each good, and break only together" if flip.together else ""
        return self._result(
            Status.FOUND,
            f"{short(culprit.sha)} is the first bad commit, as a person judged{together}.",
            culprit=culprit,
            parent=parent,
            merge=flip.merge,
            confirmation=tuple(
                asked.get(sha) or Step(sha, Phase.ANCHOR, said, None, 0, "") for sha, said in sides
            ),
            next_steps=(f"Revert {short(culprit.sha)}, or fix forward.",),
        )

    def _incomplete(self) -> Result:
        session = self._session
        left = f", with {counted(len(session.candidates), 'suspect')} left" if session.candidates else ""
        return self._result(
            Status.INCOMPLETE,
            f"The search was stopped after {counted(len(session.observations), 'answer')}{left}.",
            candidates=tuple(session.candidates),
            next_steps=("Run the same command with `--resume`: nothing is asked twice.",),
        )

    def _result(self, status: Status, summary: str, **fields: Any) -> Result:
        return replace(self._session.result(status, summary, **fields), judged_by="person", predicate=None)
