"""The ordinary mode: one run says whether a commit fails."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from firstbad.conclusions import BadPasses, Conclusion, End, Flaky, Proof, UntestableEnd
from firstbad.hunt.modes import failure, first_runs
from firstbad.hunt.modes.mode import Misled, Mode, Span
from firstbad.hunt.progress import Window
from firstbad.hunt.proof import installs
from firstbad.hunt.runs import evidence
from firstbad.hunt.runs.dispatch import Needed
from firstbad.hunt.runs.target import Answer, Target
from firstbad.model import Failure, Observation, Outcome, Phase, TestState
from firstbad.report.messages import search as messages
from firstbad.report.messages.proof import unsteady
from firstbad.result import Step
from firstbad.sandbox.run_request import Reuse
from firstbad.search.line import Flip, Outcomes, Probe
from firstbad.search.look_back import SECOND_LOOKS
from firstbad.search.rates.cost import expected_runs

_ASKS_WHICH_COMMIT = re.compile(r"FIRSTBAD_SHA|\bgit\b")


class VerdictMode(Mode):
    shares_installs = True
    second_looks = SECOND_LOOKS

    def width(self, target: Target) -> int:
        return target.shortcuts.width

    def read_bad_end(self, target: Target) -> Target | Answer:
        session, asked = self.session, self.session.request.hints.tests
        may_narrow = target.by_tests and target.shortcuts.allowed
        if may_narrow:
            target, as_logged = first_runs.try_logged_tests(session, target)
            if as_logged:
                return target
        target, first = first_runs.first_whole_run(
            session, replace(target.narrowing(False), failure=failure.ANY_FAILURE)
        )
        if first.overlapped and first.outcome is Outcome.SKIP:
            first = session.run(target, target.bad, Phase.ANCHOR)
        runs, most = [first], max(session.options.repeat, 1 + first.overlapped)
        while len(runs) < most and failure.outcome_for(runs[-1], asked) is Outcome.PASS:
            runs.append(session.run(target, target.bad, Phase.ANCHOR))
        if first.outcome is Outcome.SKIP:
            return Answer(target, UntestableEnd(End.BAD, Step.of(first)))
        if failure.outcome_for(runs[-1], asked) is Outcome.PASS:
            return Answer(replace(target, failure=Failure()), BadPasses(proof=proof_of(runs)))
        target = failure.hunting(target, runs[-1], asked)
        if first.overlapped and len(runs) == 2 and self._is_steady(target, target.bad):
            raise Misled
        if len(runs) > 1:
            return Answer(target, self.flaky(target, target.bad, runs))
        target = first_runs.try_fewer_steps(session, target, first)
        return self._try_narrowing(target, first) if may_narrow and target.failure.tests else target

    def test_end(self, target: Target, sha: str, end: End) -> Outcome:
        known = evidence.outcomes(self.session, target).get(sha)
        if known and sha != target.bad and (known is Outcome.PASS or end is End.GUESS):
            return known
        (seen,) = self._run_all(target, [(sha, Reuse.UNUSED)], Phase.ANCHOR)
        is_usual = seen.outcome is Outcome.PASS or (seen.outcome is Outcome.FAIL and end is End.GUESS)
        if is_usual or not (seen.overlapped or seen.left_out):
            return seen.outcome
        (again,) = self._run_all(target.leaving_out_steps(False), [(sha, Reuse.NOTHING)], Phase.ANCHOR)
        if seen.left_out or (seen.outcome, again.outcome) != (Outcome.FAIL, Outcome.PASS):
            return again.outcome
        if self._is_steady(target, sha):
            raise Misled
        return seen.outcome

    def no_better(self, target: Target, sha: str, end: End) -> Conclusion | None:
        failed = self.session.runs_at(sha)[-1].outcome is Outcome.FAIL
        if end is End.GOOD and failed and self.session.options.repeat > 1:
            self.session.run(target, sha, Phase.ANCHOR)
        return self.flaky(target, sha) if evidence.disagrees(self.session, target, sha) else None

    def outcomes(self, target: Target) -> Outcomes:
        self.session.recall(target, [Phase.SEARCH])
        return evidence.outcomes(self.session, target)

    def test(self, target: Target, span: Span, probe: Probe, known: Outcomes) -> Outcomes:
        if not probe.decisive and (shared := self._of_identical_trees(target, probe.shas, known)):
            return shared
        self.run_probe(target, probe)
        return {}

    def run_probe(self, target: Target, probe: Probe) -> None:
        def needed(sha: str) -> bool:
            known, at = evidence.outcomes(self.session, target), probe.shas.index(sha)
            older, newer = (map(known.get, shas) for shas in (probe.shas[:at], probe.shas[at + 1 :]))
            return Outcome.FAIL not in older and Outcome.PASS not in newer

        reuse = Reuse.NOTHING if probe.decisive else Reuse.SAME_DEPENDENCIES
        running = target.leaving_out_steps(False) if probe.decisive else target
        self._run_all(running, [(sha, reuse) for sha in probe.shas], Phase.SEARCH, needed)

    def refocus(self, target: Target, flip: Flip) -> Target | None:
        """Stop hunting flaky tests, and those that this commit broke and a later one passes: they broke again."""
        if target.failure.error_lines:
            return (
                None if target.finds_fix else failure.beside_other_errors(target, self.session.observations)
            )
        flaky = sorted(evidence.unsteady_tests(self.session).intersection(target.failure.tests))
        if 0 < len(flaky) < len(target.failure.tests):
            self.session.note(unsteady(flaky))
            return target.hunting(test for test in target.failure.tests if test not in flaky)
        if target.finds_fix:  # The last of their fixes is wanted, and the search finds that one.
            return None
        if steady := self._steady_part(target, (flip.passing, flip.failing)):
            return steady
        runs = [seen for seen, _ in evidence.readings(self.session, target)]
        broken = set(evidence.hunted_tests(seen for seen in runs if seen.sha == flip.failing))
        mended: set[str] = set()
        for seen in runs:
            passed = {
                test
                for test in broken
                if seen.verdict.tests.get(test) in (TestState.PASSED, TestState.SKIPPED)
            }
            if passed and flip.failing in self.session.graph(target).ancestors([seen.sha]) - {seen.sha}:
                mended |= passed
        rest = [test for test in target.failure.tests if test not in mended]
        graph = self.session.graph(target)
        if not mended and len(graph.parents[flip.failing]) > 1 and not (flip.together or flip.candidates):
            # A test that fails at the branch's base has kept the search out of the branch.
            older = graph.ancestors([flip.passing])
            at_base = set(evidence.hunted_tests(seen for seen in runs if seen.sha in older))
            rest = [test for test in rest if test in (broken - at_base or broken)]
        return target.hunting(rest) if 0 < len(rest) < len(target.failure.tests) else None

    def confirm(self, target: Target, span: Span, flip: Flip) -> Proof | Conclusion | None:
        """Fresh runs at the two sides, in both orders."""
        each = self.session.options.confirm
        expected = {flip.passing: Outcome.PASS, flip.failing: Outcome.FAIL}
        runs: list[Observation] = []
        # Of two installs side by side, only the first run's ends last, and so counts as its own.
        lacking = installs.lack_own_install(self.session, target, flip)
        fails_first = self.session.executor(target).setup_text and lacking != [flip.passing]
        first, second = [*expected][:: -1 if fails_first else 1]
        for wave in _waves(first, second, each, target.shortcuts.width):
            self.session.listener.narrowed(Window((flip.passing, flip.failing), 0, 1, 2 * each - len(runs)))
            wanted = [(sha, Reuse.SAME_COMMIT) for sha in wave]
            runs += self._run_all(target, wanted, Phase.CONFIRM, beside=None if second in lacking else second)
            for seen in runs:
                if seen.outcome is not expected[seen.sha]:
                    return self._contradicted(target, seen.sha)
        alone: list[Observation] = []
        for sha in installs.install_again(self.session, target, flip):
            alone += self._run_all(target, [(sha, Reuse.NOTHING)], Phase.CONFIRM)
            if alone[-1].outcome is not expected[sha]:
                return self._contradicted(target, sha)
        failures = [evidence.hunted_tests([seen]) for seen in (*runs, *alone) if seen.sha == flip.failing]
        if evidence.not_run_at(self.session, flip.passing) & set(failures[0]):
            # A side that lacks the test passes whatever its luck, so the other must make up for those runs.
            more = self._run_all(target, [(flip.failing, Reuse.SAME_COMMIT)] * each, Phase.CONFIRM)
            failures += [evidence.hunted_tests([seen]) for seen in more]
        tests = tuple(test for test in failures[0] if all(test in others for others in failures))
        if any(failures) and not tests:
            return self._contradicted(target, flip.failing)
        for sha in expected:
            if evidence.disagrees(self.session, target, sha):
                return self._contradicted(target, sha)
        return replace(proof_of(runs), tests=tests)

    def _contradicted(self, target: Target, sha: str) -> Flaky:
        """A second search is a second chance to be wrong, so a shortcut is blamed only if the commit is steady."""
        may_blame = target.shortcuts.allowed and not self._steady_part(target, [sha])
        if may_blame and self._is_steady(target, sha, Phase.CONFIRM):
            raise Misled
        return self.flaky(target, sha)

    def _steady_part(self, target: Target, shas: Sequence[str]) -> Target | None:
        """When only some of the tests contradict themselves, they wait for a search of their own."""
        doubted = evidence.contradictory_tests(self.session, target, shas)
        if target.finds_fix or not 0 < len(doubted) < len(target.failure.tests):
            return None
        return target.hunting(test for test in target.failure.tests if test not in doubted)

    def _is_steady(self, target: Target, sha: str, phase: Phase = Phase.ANCHOR) -> bool:
        """Whether more than `--confirm` runs with no shortcut agree."""
        session, plain = self.session, target.leaving_out_steps(False)
        has_one = any(
            seen.sha == sha and evidence.is_clean(seen) for seen, _ in evidence.readings(session, plain)
        )
        for _ in range(session.options.confirm + (not has_one)):
            if not evidence.disagrees(session, target, sha):
                self._run_all(plain, [(sha, Reuse.NOTHING)], phase)
        return not evidence.disagrees(session, target, sha)

    def flaky(self, target: Target, sha: str, runs: Sequence[Observation] = ()) -> Flaky:
        runs = runs or [seen for seen, _ in evidence.readings(self.session, target) if seen.sha == sha]
        rate = sum(seen.outcome is Outcome.FAIL for seen in runs) / len(runs) or 1 / 30
        commits = len(self.session.graph(target).parents) if target.good else 100
        return Flaky(sha, expected_runs(rate, commits, self.session.options.confidence), proof=proof_of(runs))

    def _run_all(
        self,
        target: Target,
        runs: Iterable[tuple[str, Reuse]],
        phase: Phase,
        needed: Needed = lambda sha: True,
        beside: str | None = None,
    ) -> list[Observation]:
        """Where the narrowed command did not reach the tests, the whole one gets a turn."""
        return [
            self.session.run(target.narrowing(False), seen.sha, phase, Reuse.SAME_COMMIT)
            if seen.outcome is Outcome.SKIP and seen.verdict.narrowed and seen.exit_code not in (None, 125)
            else seen
            for seen in self.session.run_all(target, runs, phase, needed, beside=beside)
        ]

    def _try_narrowing(self, whole: Target, first: Observation) -> Target | Answer:
        session, target = self.session, whole.narrowing(True)
        ends = [target.bad, *([target.good] if target.good and target.shortcuts.width > 1 else [])]
        alone = again = session.run_all(target, [(sha, Reuse.SAME_COMMIT) for sha in ends], Phase.ANCHOR)[0]
        fail_alone = [test for test in whole.failure.tests if evidence.fails_alike(first, alone, test)]
        if len(fail_alone) < len(whole.failure.tests) and (
            alone.verdict.narrowed or not evidence.is_clean(alone)
        ):
            again = session.run(whole.leaving_out_steps(False), whole.bad, Phase.ANCHOR)
        if again.outcome is not Outcome.FAIL:
            runs = [run for run in session.runs_at(whole.bad) if not run.verdict.narrowed]
            return Answer(whole, self.flaky(whole, whole.bad, runs))
        steady = evidence.hunted_tests([again])
        if came_and_went := [test for test in whole.failure.tests if test not in steady]:
            session.note(unsteady(came_and_went))
        if set(steady) <= set(fail_alone):
            return target.hunting(steady).narrowing(bool(alone.verdict.narrowed))
        session.note(messages.NOT_NARROWED)
        return whole.hunting(steady).leaving_out_steps(False).among_other_tests()

    def _of_identical_trees(self, target: Target, shas: Sequence[str], known: Outcomes) -> Outcomes:
        """Commits with the same files share a verdict, unless the check looks at more than the files."""
        executor, tree_of = self.session.executor(target), self.session.tree_of
        assert target.good
        asks = _ASKS_WHICH_COMMIT.search(f"{executor.setup_text} {executor.command}")
        if asks or not target.shortcuts.allowed or tree_of(target.good) == tree_of(target.bad):
            return {}
        known = {**known, target.good: Outcome.PASS, target.bad: Outcome.FAIL}
        alike = {
            sha: {said for other, said in known.items() if tree_of(other) == tree_of(sha)} for sha in shas
        }
        return {sha: said.pop() for sha, said in alike.items() if len(said) == 1 and Outcome.SKIP not in said}


def proof_of(runs: Sequence[Observation]) -> Proof:
    excerpt = next((seen.verdict.excerpt for seen in runs if seen.outcome is Outcome.FAIL), "")
    narrowed = next((seen.verdict.narrowed for seen in runs if seen.verdict.narrowed), "")
    return Proof(tuple(map(Step.of, runs)), excerpt=excerpt, narrowed=narrowed)


def _waves(first: str, second: str, each: int, width: int) -> list[list[str]]:
    """Runs that overlap are mostly of one commit, so a collision shows as a contradiction, not as a flip."""
    if width == 1 or each < 3:  # With fewer, no commit would meet itself.
        pairs = ((first, second) if turn % 2 == 0 else (second, first) for turn in range(each))
        return [[sha] for pair in pairs for sha in pair]
    return [[second] * (each - 1) + [first], [first] * (each - 1) + [second]]
