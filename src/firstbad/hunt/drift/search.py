"""Takes over where the ends show no flip today: installs as of the good date, and goes on from what that shows."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from firstbad import conclusions
from firstbad.conclusions import Drifted, End, Found, Incomplete, Proof, Range
from firstbad.errors import Cause, Stopped, Unsupported
from firstbad.git import history
from firstbad.git.repo import GitError
from firstbad.hunt.drift import changes, signs, tools
from firstbad.hunt.drift.causes import Past, find_causes
from firstbad.hunt.drift.checking import disagreeing_runs, note_what_escaped
from firstbad.hunt.drift.findings import DriftFindings
from firstbad.hunt.drift.releases import ReleaseSearch
from firstbad.hunt.drift.runs import DriftRuns, installed, passes
from firstbad.hunt.driver import drive
from firstbad.hunt.modes import failure
from firstbad.hunt.modes.mode import Mode
from firstbad.hunt.modes.verdict import VerdictMode
from firstbad.hunt.proof.environment import is_old, landed_at
from firstbad.hunt.runs import evidence
from firstbad.hunt.runs.target import Answer, Target
from firstbad.judges.settings import ByTests
from firstbad.model import Observation, Outcome, Phase, TestState
from firstbad.packages import AsOf
from firstbad.report.errors import search as errors
from firstbad.report.messages import drift as messages
from firstbad.result import Drift

_NO_FLIP = (
    conclusions.GoodFails | conclusions.NothingPasses | conclusions.NeverPassed | conclusions.UntestableEnd
)
_DAYS_BACK = (0, 7, 90)  # With no good end, the dates to try before the bad commit's.


def follow_drift(mode: Mode, answer: Answer) -> DriftFindings:
    search = _DriftSearch(mode, answer)
    if mode.judged_by == "person":
        return search.found
    try:
        search.follow()
    except Stopped as stop:
        if isinstance(search.found.answer.conclusion, Found | Range) and search.is_settled:
            mode.session.note(messages.stopped(stop))
        else:
            search.found.answer = Answer(search.found.answer.target, Incomplete(stop, ()))
    except GitError:
        if not mode.session.dispatcher.interrupted:
            raise
        search.found.answer = Answer(
            answer.target, Incomplete(errors.interrupted(), ())
        )  # Ctrl-C reached git too.
    except Unsupported as error:
        mode.session.note(messages.stopped(error))
        if not search.is_settled:
            search.found.mode, search.found.answer = mode, search.answer
    note_what_escaped(mode.session)
    return search.found


class _DriftSearch:
    def __init__(self, mode: Mode, answer: Answer) -> None:
        self.found = DriftFindings(mode, answer)
        self.is_settled = True  # False while a commit that was found may still turn out innocent.
        self._mode, self._session, self.answer, self._target = mode, mode.session, answer, answer.target
        self._good, self._bad = mode.session.ends

    def follow(self) -> None:
        session, conclusion = self._session, self.answer.conclusion
        if session.as_of:
            self._after_asked_date(session.as_of)
        elif not signs.can_search(session, self._target):
            if (
                isinstance(conclusion, _NO_FLIP)
                and session.runner.copied_folders
                and not session.request.line
            ):
                self.found.advice += signs.advice_on_copies(session, self._since)
        elif isinstance(conclusion, _NO_FLIP) or self._clears(conclusion):
            self._without_flip()
            self._rule_out_flakiness()
        elif isinstance(conclusion, Found | Range):
            self._beside_culprit()

    def _clears(self, found: conclusions.Conclusion) -> bool:
        """Looking back may reach an old commit that was sound, until a later release rejected it."""
        if self._good or not isinstance(found, Found) or not signs.installs(self._session, self._target):
            return False
        landed = landed_at(self._session, found)
        if not is_old(landed):
            return False
        self.is_settled = False
        target = self._target.hunting(found.proof.tests or self._target.failure.tests)
        was_sound = passes(self._run(found.culprit, AsOf(landed), target))
        if was_sound:
            self.answer = self.found.answer = Answer(self._target, conclusions.PassedThen(found.culprit))
        self.is_settled = True
        return was_sound

    @property
    def _since(self) -> float:
        return self._session.request.hints.green.started or self._date_of(self._good or self._bad)

    def _date_of(self, sha: str) -> float:
        return history.commit_time(self._session.store, sha)

    def _pasts(self) -> Iterator[Past]:
        """The packages of that time, and then its tools too."""
        session = self._session
        time = self._since if signs.installs(session, self._target) else None
        if time is not None:
            yield Past(time)
        old_tools = tools.from_logs(session.request)
        if time is not None:
            old_tools += self._tools_of(time, session.dispatcher.observations)
        self.found.moved += old_tools
        if old_tools:
            yield Past(time, tuple(old_tools))

    def _tools_of(self, date: float, runs: Iterable[Observation]) -> list[Drift]:
        session, script = self._session, signs.script_of(self._session, self._target)
        return tools.of_date(session.request, session.executor(self._target), date, runs, script)

    def _run(self, sha: str, as_of: AsOf, target: Target | None = None) -> Observation:
        """The whole command, since a failure that today's hides may show."""
        self._session.listener.message(messages.installing(as_of))
        whole = (target or self._target).narrowing(False)
        return self._session.installing(as_of).run(whole, sha, Phase.ANCHOR)

    def _without_flip(self) -> None:
        session, good, bad = self._session, self._good, self._bad
        today = next((seen for seen in reversed(session.runs_at(bad)) if not passes(seen)), None)
        if today is None or (today.outcome is Outcome.SKIP and today.verdict.cause is not Cause.SET_UP):
            return None
        if today.outcome is Outcome.SKIP and good not in (None, bad):
            assert good
            if session.run(self._target, good, Phase.ANCHOR).outcome is not Outcome.SKIP:
                return None  # A commit broke the set-up.
        today = next((seen for seen in session.runs_at(bad) if installed(seen)), today)
        first = None
        for past in self._pasts():
            old = self._run(bad, past.as_of)
            first = first or old
            self.found.moved += changes.between(old, today)
            if passes(old):
                return self._mended_by(past, old, today)
            if good is None and (self._at_earlier_dates(past, today) or self._look_back(past)):
                return None
            if good not in (None, bad) and self._with_commit(past, old, today):
                return None
        if first and not installed(first) and any(package.hidden for package in first.packages):
            self.found.moved += changes.published_after(self._since, self._run(bad, AsOf()))
        if first:
            session.note(messages.no_better_then(self._since, first))
        return None

    def _mended_by(self, past: Past, old: Observation, today: Observation) -> None:
        """The bad end passes with what there was."""
        if old.exit_code and self._good not in (None, self._bad):  # But for other tests, which today's hides.
            self._search_commits(past.as_of)
        self._prove(DriftRuns(self._session, self._narrowed(), today), past, old)

    def _at_earlier_dates(self, past: Past, today: Observation) -> bool:
        dates = [time for _, time in history.mainline(self._session.store, self._bad)]
        older = (
            next((time for time in dates if time < dates[0] - days * 86400), dates[-1]) for days in _DAYS_BACK
        )
        for time in sorted(set(older) - {past.time}, reverse=True) if past.time else ():
            earlier = replace(past, time=time)
            old = self._run(self._bad, earlier.as_of)
            self.found.moved += changes.between(old, today)
            if passes(old):
                self._mended_by(earlier, old, today)
                return True
        return False

    def _look_back(self, past: Past) -> bool:
        """Only where a date made a difference: looking back a second time takes many runs."""
        runs = (seen for seen in self._session.dispatcher.observations if seen.sha == self._bad)
        ends = {
            (seen.outcome, seen.verdict.failed, seen.verdict.error_lines)
            for seen in runs
            if not seen.verdict.narrowed and (seen.exit_code is not None or not (seen.key and seen.key.as_of))
        }
        if len(ends) < 2 and not self.found.moved:
            return False
        if not self._search_commits(replace(past.as_of, time=None, of_commit=True)):
            return False
        parent = getattr(self.found.answer.conclusion, "passing", None)
        if parent and not self.found.proved:
            self._at_older_commit(parent, replace(past, time=self._date_of(parent)))
        return True

    def _with_commit(self, past: Past, old: Observation, today: Observation) -> bool:
        """The bad end does not pass with what there was. If the good end does, a commit may be at fault too."""
        assert self._good
        at_good = self._run(self._good, past.as_of)
        if not (passes(at_good) or (at_good.outcome is Outcome.FAIL and today.outcome is Outcome.SKIP)):
            return False
        own = replace(past, time=self._date_of(self._bad))
        if (
            past.time
            and own.time
            and own.time > past.time
            and passes(at_own := self._run(self._bad, own.as_of))
        ):
            self._mended_by(own, at_own, today)  # It needs a package that is newer than the good end.
            return True
        by_commit = replace(past.as_of, time=None, of_commit=True)
        fixed = old.verdict.cause is not Cause.SET_UP and self._search_commits(past.as_of)
        if not (fixed or (past.time and self._search_commits(by_commit))):
            return False
        if isinstance(self.found.answer.conclusion, Found | Range):
            cure = self._at_older_commit(self._good, past)
            if cure and passes(cured := self._run(self._bad, cure)) and cured.exit_code == 0:
                # The commit needs a release that came after the good date, and is otherwise sound.
                self.found.mode = self._mode
                self._conclude(self._target)
        elif self.found.answer.target.failure.tests != self._target.failure.tests:
            self._session.note(messages.FAILS_OTHERWISE_TODAY)
        return True

    def _search_commits(self, as_of: AsOf, ends: tuple[str, str] | None = None) -> bool:
        """An ordinary search with these packages. True when it has given the answer."""
        session, before = self._session.searching(as_of, ends), (self.found.mode, self.found.answer)
        session.listener.message(messages.searching(as_of))
        mode, noted = type(self._mode)(session), len(session.notes)
        answer = mode.review(drive(mode))
        if isinstance(answer.conclusion, Incomplete):
            raise answer.conclusion.stop
        if not isinstance(answer.conclusion, Found | Range):
            del session.notes[noted:]
            return False
        self.found.mode, self.found.answer, self.is_settled = mode, answer, False
        if isinstance(answer.conclusion, Found) and not ends:
            culprit = answer.conclusion.culprit
            own = replace(as_of, time=self._date_of(culprit))
            if as_of.of_commit:
                self._rule_out_a_release(answer.conclusion)
            elif (
                as_of.time
                and own.time
                and own.time > as_of.time
                and passes(self._run(culprit, own, answer.target))
            ):
                (self.found.mode, self.found.answer), self.is_settled = before, True
                return False  # It needs a newer package than that.
        self.is_settled = True
        if self.found.mode is mode and isinstance(self.found.answer.conclusion, Found | Range):
            session.note(messages.searched(as_of))
        return True

    def _rule_out_a_release(self, found: Found) -> None:
        """Each side had the packages of its own date, so a release between the two may be what differs."""
        session, target = self.found.mode.session, self.found.answer.target
        assert session.as_of
        early, late = (
            replace(session.as_of, time=self._date_of(sha), of_commit=False)
            for sha in (found.parent, found.culprit)
        )
        session.explains_as_of = late
        if early == late:
            return
        if not isinstance(self._mode, VerdictMode) or target.finds_fix:
            before = self.found.mode, self.found.answer
            if self._search_commits(late, target.in_order(found.parent, found.culprit)):
                self.found.mode, self.found.answer = before
            else:
                self._conclude(target, (found.parent, found.culprit))
            return
        target = target.hunting(found.proof.tests or target.failure.tests)
        if passes(at_parent := self._run(found.parent, late, target)):
            return
        if self._run(found.culprit, early, target).outcome is Outcome.FAIL:
            return
        old = next((seen for seen in session.runs_at(found.parent) if passes(seen) and not seen.warm), None)
        if at_parent.outcome is Outcome.FAIL and old:
            assert early.time
            self.found.moved += changes.between(old, at_parent)
            self.found.proved = ReleaseSearch(
                DriftRuns(self._session, target, at_parent), early.time, old, late
            ).proved()
        self._conclude(target, (found.parent, found.culprit))

    def _at_older_commit(self, sha: str, past: Past, tests: tuple[str, ...] = ()) -> AsOf | None:
        """What breaks a commit from before the culprit today. Returns the newest install that passes there."""
        target = Target(
            sha, None, ByTests(sha), failure.ANY_FAILURE, own_workflows=self._target.own_workflows
        )
        today = self._session.run(target, sha, Phase.ANCHOR)
        if today.outcome is Outcome.FAIL:
            target = failure.hunting(target, today, tests)
        elif today.verdict.cause is not Cause.SET_UP:
            return None
        old = self._run(sha, past.as_of, target)
        if not passes(old) and (mended := evidence.hunted_tests([old], TestState.PASSED)):
            target = target.hunting(mended)  # The others failed then too.
            old = self._run(sha, past.as_of, target)
        if not passes(old):
            return None
        self.found.moved += changes.between(old, today)
        self.found.proved, cure = find_causes(DriftRuns(self._session, target, today), past, old, AsOf())
        self.found.tests = target.failure.tests
        return cure

    def _beside_culprit(self) -> None:
        """The search left out the tests that fail at the good end too."""
        session, good = self._session, self.answer.target.good
        if good is None or session.options.no_explain:
            return
        at_good, at_bad = (
            {test for seen in session.runs_at(sha) for test in evidence.failed_tests(seen)}
            for sha in (good, self._bad)
        )
        tests = tuple(sorted((at_good & at_bad) - evidence.unsteady_tests(session)))
        for past in self._pasts() if tests else ():
            if self._at_older_commit(good, past, tests):
                break

    def _after_asked_date(self, as_of: AsOf) -> None:
        session, conclusion = self._session, self.answer.conclusion
        if isinstance(conclusion, Found) and as_of.of_commit:
            self.is_settled = False
            self._rule_out_a_release(conclusion)
            self.is_settled = True
        elif isinstance(conclusion, _NO_FLIP):
            if old := self._tools_of(as_of.time or self._since, session.observations):
                self._search_commits(tools.moved_back(as_of, old))
            not_set_up = any(seen.verdict.cause is Cause.SET_UP for seen in session.observations)
            if not_set_up and isinstance(self.found.answer.conclusion, conclusions.UntestableEnd):
                self.found.advice.append(messages.maybe_too_early(as_of))

    def _narrowed(self) -> Target:
        alone = (seen for seen in self._session.runs_at(self._bad) if seen.verdict.narrowed)
        target = replace(self._target, good=self._good)
        return target.narrowing(set(evidence.hunted_tests(alone)) >= set(target.failure.tests))

    def _prove(self, runs: DriftRuns, past: Past, old: Observation) -> None:
        self.found.proved = find_causes(runs, past, old, AsOf())[0]
        self.found.tests = runs.target.failure.tests
        if self.found.mode is self._mode:
            self._conclude(self._target, since=past.time)

    def _conclude(
        self, target: Target, between: tuple[str, str] | None = None, since: float | None = None
    ) -> None:
        proved = self.found.proved
        runs = tuple(dict.fromkeys(step for each in proved for step in each.runs))
        drifted = Drifted(tuple(proved), between, since, proof=Proof(runs, self.found.tests or None))
        self.found.answer = Answer(target, drifted)

    def _rule_out_flakiness(self) -> None:
        """The good end's second run was put off, since a proved change shows that the check is steady."""
        found, good, mode = self.found, self._good, self._mode
        if found.mode is not mode:
            return
        if isinstance(found.answer.conclusion, Drifted) and not found.proved:
            self._run(self._bad, AsOf())  # To compare with the run that passed, if nothing has moved.
        if isinstance(mode, VerdictMode) and (runs := disagreeing_runs(self._session)):
            found.proved, found.answer = [], Answer(self._target, mode.flaky(self._target, runs[0].sha, runs))
            return
        if found.proved or not (good and self._session.runs_at(good)):
            return
        is_open = isinstance(self.answer.conclusion, conclusions.GoodFails | conclusions.UntestableEnd)
        if is_open and (flaky := self._mode.no_better(self._target, good, End.GOOD)):
            found.answer = Answer(self._target, flaky)
