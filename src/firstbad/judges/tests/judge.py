"""The judge that hunts the original failure."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

from firstbad import frameworks
from firstbad.errors import Cause, Untestable
from firstbad.frameworks.common import excerpt, records
from firstbad.frameworks.common.framework import Framework
from firstbad.frameworks.common.injection import SelectedTest, Selection
from firstbad.frameworks.common.lines import plain_lines
from firstbad.frameworks.common.results import Results
from firstbad.frameworks.common.symptoms import MAX_SYMPTOMS, TEARDOWN
from firstbad.git.repo import Repo
from firstbad.judges.caches import without_caches
from firstbad.judges.diagnostics import DiagnosticJudge, LintRun, is_diagnostic
from firstbad.judges.exit_code import CANNOT_TEST, COMMAND_MISSING, against_hunted, by_exit_code, not_started
from firstbad.judges.tests.launch import MAX_RECORD_BYTES, inject, read_records
from firstbad.judges.tests.mentions import files_mentioned, without_tree
from firstbad.judges.tests.sources import Sources, TestLocation
from firstbad.judges.tests.states import TestStates
from firstbad.judges.tests.unstarted import nothing_started
from firstbad.model import Failure, Outcome, Symptom, TestState, Verdict
from firstbad.report.messages import tests as messages
from firstbad.report.reasons import tests as reasons
from firstbad.sandbox.interfaces import Exit, Launch, Run


@dataclass(frozen=True)
class _Prepared:
    """What was known before the tests ran, and could change the tree."""

    cwd: Path
    time_ns: int = 0
    hooked: Framework | None = None  # Whose hooks write the run's records.
    locations: Mapping[str, TestLocation] = field(default_factory=dict)
    script: str = ""


class FinishedRun:
    """What one run printed, recorded and wrote."""

    def __init__(self, run: Run, ended: Exit, prepared: _Prepared) -> None:
        self.run, self.code, self.prepared = run, ended.code, prepared
        self.lines = plain_lines(without_tree(ended.output, run.tree))
        texts = read_records(run) if prepared.hooked else []
        self.records = [without_tree(text, run.tree) for text in texts or ()]
        self.cut = ended.cut
        self.refused: list[Untestable] = []
        if texts is None:
            self._refuse(reasons.records_too_large(MAX_RECORD_BYTES))

    @property
    def unread(self) -> tuple[str, ...]:
        return tuple(map(messages.file_not_read, self.refused))

    @property
    def linted(self) -> LintRun:
        run, prepared = self.run, self.prepared
        return LintRun(run.sha, run.tree, prepared.cwd, prepared.script, self.lines, self.code)

    def is_recorded(self, framework: Framework) -> bool:
        return bool(self.records) and framework is self.prepared.hooked and framework.hooks_record_results

    def has_record(self, event: str) -> bool:
        return any(re.search(f"(?m)^{event}", text) for text in self.records)

    def results(self, framework: Framework) -> Results:
        results, is_printed = self._read(framework)
        if results.is_full or (is_printed and self.cut and self.code != 0):
            results.doubt_passes()
            if results.states or framework is self.prepared.hooked:
                self._refuse(reasons.output_cut())
        elif is_printed and self.cut:
            results.listed.clear()
        return results

    def _read(self, framework: Framework) -> tuple[Results, bool]:
        """The best account of the run, and whether that is its output."""
        if framework.read_files:
            written, refused = framework.read_files(self.run.tree, self.prepared.time_ns)
            for reason in refused:
                self._refuse(reason)
            if written.states:
                return written, False
        printed = framework.read(self.lines)
        recorded = records.read(self.records if framework is self.prepared.hooked else ())
        if self.is_recorded(framework):
            recorded.details |= printed.details  # Only the output has the tracebacks.
            return recorded, False
        printed.listed |= recorded.listed
        for test, state in recorded.states.items():
            printed.add(test, state)
        if self.has_record("filtered"):  # The runner lists what the user's filter left out as skipped.
            printed.doubted.update(
                test for test, state in printed.states.items() if state is TestState.SKIPPED
            )
        return printed, True

    def _refuse(self, reason: Untestable) -> None:
        if str(reason) not in map(str, self.refused):
            self.refused.append(reason)
            self.run.note(messages.file_not_read(reason))

    def symptoms(
        self, framework: Framework, results: Results, hunted: Mapping[str, str]
    ) -> dict[str, Symptom]:
        """`hunted` gives the ids that the hunted tests which failed have in this run."""
        others = {test: test for test in results.failed[:MAX_SYMPTOMS] if test not in hunted}
        clean = partial(without_tree, tree=self.run.tree)
        return {
            test: framework.symptom_of(here, results, clean) for test, here in {**hunted, **others}.items()
        }

    def quoted(self, verdict: Verdict) -> Verdict:
        files = files_mentioned(self.lines, self.run.tree, self.prepared.cwd)
        return replace(verdict, excerpt=excerpt.of_output(self.lines), files=files, unread=self.unread)

    def quoted_for(self, verdict: Verdict, test: str, results: Results, test_files: Sequence[str]) -> Verdict:
        framework, tree = frameworks.named(verdict.runner), self.run.tree
        detail = without_tree("\n".join(results.details.get(test, ())), tree).split("\n")
        files = files_mentioned(detail, tree, self.prepared.cwd, test_files, framework.layout.roots)
        return replace(
            verdict, excerpt=excerpt.of_test(test, detail, framework.excerpt), files=files, unread=self.unread
        )


class TestJudge:
    def __init__(
        self, repo: Repo, bad: str, failure: Failure, narrow: bool, stop_early: bool = False
    ) -> None:
        self.repo = repo
        self.bad = bad
        self.failure = failure
        self.narrow = narrow and bool(failure.tests)
        self._stop_early = stop_early
        self._sources = cache(partial(Sources, repo, bad))
        self.runner = failure.runner or (self._guess_runner(failure.tests[0]) if failure.tests else None)
        self._framework = frameworks.named(self.runner)
        self._diagnostics = DiagnosticJudge(repo, bad)
        tests = [test for test in failure.tests if not is_diagnostic(test, self.runner)]
        self._cases = {test: self._framework.split(test) for test in tests}
        self._prepared: dict[Path, _Prepared] = {}  # By `run.temp`, which no two live runs share.

    @property
    def question(self) -> str:
        failure = self.failure
        hunt = [self.bad, sorted(failure.tests), self.narrow] if failure.tests else []
        asked = json.dumps([hunt, self.runner, failure.timed_out, failure.missing_command])
        return f"tests:{hashlib.sha256(asked.encode()).hexdigest()[:16]}"

    def exists(self, test_id: str, sha: str) -> bool:
        """Whether a commit's source has a test of exactly this name in this place. Renames are not followed."""
        if is_diagnostic(test_id, self.runner):
            return self._diagnostics.exists(test_id, sha)
        framework = frameworks.named(self.runner or self._guess_runner(test_id))
        return self._sources(framework.layout).exists(framework.split(test_id), sha)

    def prepare(self, run: Run, launch: Launch) -> Launch:
        launch = replace(launch, env=without_caches(launch.env))
        sources = self._sources(self._framework.layout)
        locations, selected = {}, []
        for test, case in self._cases.items():
            found = locations[test] = sources.find(case, run.sha, run.tree)
            at_bad = sources.files_of(case, self.bad)
            wanted = case.selecting(case.masked(sources.is_constant))
            selected.append(
                SelectedTest(test, wanted, found.files, found.absent or list(found.files) != at_bad)
            )
            if not found.absent and len(at_bad) == len(found.files) == 1:
                launch = self._with_older_path(launch, run.tree / at_bad[0], run.tree / found.files[0])
        hooked = None
        if self.runner:
            hooked, selection = (
                self._framework,
                Selection(selected, self.narrow, os.path.realpath(run.tree), self._stop_early),
            )
            launch = inject(run, launch, hooked.inject(selection))
        elif not selected:
            for framework in frameworks.FRAMEWORKS:
                if not hooked and (injection := framework.listen(launch.script)):
                    hooked, launch = framework, inject(run, launch, injection)
        self._prepared[run.temp] = _Prepared(
            launch.cwd, _file_time(run.temp), hooked, locations, launch.script
        )
        return launch

    def judge(self, run: Run, ended: Exit) -> Verdict:
        prepared = self._prepared.pop(run.temp, None)
        verdict = by_exit_code(ended.code, self.failure)
        if not self.failure.tests and ended.code == 0:
            return verdict
        output = FinishedRun(run, ended, prepared or _Prepared(run.tree))
        if prepared is None or ended.code in (None, CANNOT_TEST):
            return output.quoted(Verdict.because(reasons.step_not_run()) if ended.code == 0 else verdict)
        if self._cases:
            return self._by_hunted_tests(output)
        if self.failure.tests:
            return self._diagnostics.by_hunted(self.failure, output.linted)
        return against_hunted(self._by_output(verdict, output), ended.code, output.lines, self.failure)

    def symptoms(
        self, output: FinishedRun, framework: Framework, results: Results, hunted: Mapping[str, str]
    ) -> dict[str, Symptom]:
        return output.symptoms(framework, results, hunted)

    def _by_output(self, verdict: Verdict, output: FinishedRun) -> Verdict:
        if verdict.outcome is Outcome.FAIL:
            named = self._with_failing_tests(verdict, output)
            if named := named or self._diagnostics.naming(verdict, output.linted):
                return named
        if output.code in COMMAND_MISSING or not (complaint := nothing_started(output.lines)):
            return output.quoted(verdict)
        verdict = output.quoted(not_started(reasons.nothing_started(complaint), self.failure))
        before = [line for line in verdict.excerpt.splitlines() if complaint not in line]
        return replace(verdict, excerpt="\n".join([*before, complaint]))  # Callers quote its last line.

    def _with_failing_tests(self, verdict: Verdict, output: FinishedRun) -> Verdict | None:
        sha = output.run.sha
        for framework in sorted(
            frameworks.FRAMEWORKS, key=lambda one: (not output.is_recorded(one), one.name != self.runner)
        ):
            if framework.read_files and sha != self.bad and framework.name != self.runner:
                continue  # Walking the tree would slow an instant check.
            results = output.results(framework)
            if failed := results.failed:
                files = self._sources(framework.layout).files_of(framework.split(failed[0]), sha)
                verdict = replace(verdict, failed=failed, runner=framework.name)
                verdict = replace(verdict, symptoms=self.symptoms(output, framework, results, {}))
                return output.quoted_for(verdict, failed[0], results, files)
        return None

    def _by_hunted_tests(self, output: FinishedRun) -> Verdict:
        framework, locations = self._framework, output.prepared.locations
        results = output.results(framework)
        if output.is_recorded(framework):
            for test in self._cases.keys() & results.details.keys() - set(results.failed):
                results.add(test, TestState.FAILED)  # In an invocation that the hooks did not reach.
        reading = TestStates(framework, results, self._sources(framework.layout), output.run, output.code)
        states, ids = {}, {}
        for test, location in locations.items():
            states[test], ids[test] = reading.of(test, location)
            if states[test] is TestState.SKIPPED and output.run.sha == self.bad:
                states[test] = TestState.NOT_RUN  # It failed there, so the skip is our environment's doing.
        verdict = Verdict(
            Outcome.PASS, tests=states, failed=results.failed, runner=framework.name, unread=output.unread
        )
        verdict = replace(verdict, stopped_early=output.has_record("shortened"))
        failing = {test: ids[test][0] for test in states if states[test] is TestState.FAILED}
        verdict = replace(verdict, symptoms=self.symptoms(output, framework, results, failing))
        states |= (other_phase := self._in_another_phase(failing, verdict.symptoms))
        failing = {test: here for test, here in failing.items() if test not in other_phase}
        if self._was_narrowed(output, results):
            verdict = replace(verdict, narrowed=messages.narrowed_to(len(states), framework.selects_files))
        if failing:
            verdict, test = replace(verdict, outcome=Outcome.FAIL), next(iter(failing))
            return output.quoted_for(verdict, ids[test][0], results, locations[test].files)
        if not (silent := [test for test in states if states[test] is TestState.NOT_RUN]):
            return verdict
        test = silent[0]
        if output.refused:
            reason = output.refused[0]
        elif test in other_phase:
            reason = reasons.other_failure((test,), output.code or 1)
        elif reading.did_not_load(self._cases[test], locations[test]):
            reason = reasons.test_not_loaded(test)
        else:
            reason = reasons.test_skipped(test) if ids[test] else reasons.test_not_run(test)
        cause = Cause.NOT_STARTED if output.code in COMMAND_MISSING else reason.cause
        return output.quoted(replace(verdict, outcome=Outcome.SKIP, reason=str(reason), cause=cause))

    def _in_another_phase(
        self, failing: Iterable[str], symptoms: Mapping[str, Symptom]
    ) -> dict[str, TestState]:
        """A teardown's error falls on whichever test came last. That test has passed, and a failing one hides it."""
        if self.failure.in_teardown is None:
            return {}
        here = {test: symptoms[test].phase == TEARDOWN for test in failing if test in symptoms}
        other = (test for test in here if here[test] != (test in self.failure.in_teardown))
        return {test: TestState.PASSED if here[test] else TestState.NOT_RUN for test in other}

    def _was_narrowed(self, output: FinishedRun, results: Results) -> bool:
        if output.has_record("narrowed"):
            return True
        return self.narrow and self._framework.looks_narrowed(
            [*self._cases.values()], results, output.run.tree
        )

    def _with_older_path(self, launch: Launch, at_bad: Path, here: Path) -> Launch:
        """A command that names the test's file gets the name that the file has at this commit."""
        if os.path.lexists(at_bad):
            return launch
        script = launch.script
        spellings = (
            self._framework.spellings(Path(os.path.relpath(one, launch.cwd))) for one in (at_bad, here)
        )
        for new, old in zip(*spellings, strict=True):
            if re.fullmatch(r"\w[\w./-]*", old):
                script = re.sub(rf"(?<=[ '\"])(\./)?{re.escape(new)}(?![\w/-]|\.py\b)", old, script)
        return replace(launch, script=script)

    def _guess_runner(self, test: str) -> str | None:
        """For an id that a person typed."""
        claims = {
            one.name: one.claims(test, self._sources(one.layout).text_at_bad) for one in frameworks.FRAMEWORKS
        }
        return max(claims, key=claims.__getitem__) if any(claims.values()) else None


def _file_time(temp: Path) -> int:
    """Now, by the clock that dates files, which runs a little behind the system's."""
    try:
        os.utime(temp)
        return temp.stat().st_mtime_ns
    except OSError:
        return 0
