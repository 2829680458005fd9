"""The judge that hunts the original failure."""

import hashlib
import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from firstbad.errors import Cause
from firstbad.frameworks import READERS, excerpt, read_all, records
from firstbad.frameworks.ids import JAVASCRIPT, Case, guess_runner, split
from firstbad.frameworks.lines import plain_lines
from firstbad.frameworks.narrowing.kit import Wanted, kit_for, listening_kit
from firstbad.frameworks.report import Report
from firstbad.frameworks.unstarted import nothing_started
from firstbad.git.repo import Repo
from firstbad.judges.caches import without_caches
from firstbad.judges.exit_code import CANNOT_TEST, COMMAND_MISSING, by_exit_code, not_started
from firstbad.judges.tests.launch import equip, read_records
from firstbad.judges.tests.mentions import files_mentioned, without_tree
from firstbad.judges.tests.result_files import read_result_files
from firstbad.judges.tests.sources import Sources, Whereabouts
from firstbad.judges.tests.states import Evidence
from firstbad.model import Failure, Outcome, TestState, Verdict, counted
from firstbad.report.reasons import tests as reasons
from firstbad.sandbox.interfaces import Exit, Launch, Run


@dataclass(frozen=True)
class _Start:
    """What was known before the tests ran, and could change the tree."""

    cwd: Path
    time_ns: int = 0
    found: Mapping[str, Whereabouts] = field(default_factory=dict)


class TestJudge:
    def __init__(self, repo: Repo, bad: str, failure: Failure, narrow: bool) -> None:
        self.repo = repo
        self.bad = bad
        self.failure = failure
        self.narrow = narrow and bool(failure.tests)
        self._sources: dict[str, Sources] = {}
        self.runner = failure.runner or (self._guess_runner() if failure.tests else None)
        self._starts: dict[Path, _Start] = {}  # By `run.temp`, which no two live runs share.

    @property
    def question(self) -> str:
        failure = self.failure
        hunt = [self.bad, sorted(failure.tests), self.narrow] if failure.tests else []
        asked = json.dumps([hunt, self.runner, failure.timed_out, failure.missing_command])
        return f"tests:{hashlib.sha256(asked.encode()).hexdigest()[:16]}"

    def exists(self, test_id: str, sha: str) -> bool:
        """Whether a commit's source has a test of exactly this name in this place. Renames are not followed."""
        runner = self.runner or guess_runner(test_id) or "junit"
        return self._sources_of(runner).exists(split(runner, test_id), sha)

    def prepare(self, run: Run, launch: Launch) -> Launch:
        launch = replace(launch, env=without_caches(launch.env))
        cases = {test: split(self.runner or "junit", test) for test in self.failure.tests}
        sources = self._sources_of(self.runner or "junit")
        found = {test: sources.find(case, run.sha, run.tree) for test, case in cases.items()}
        wanted = [Wanted(test, self._as_here(cases[test], found[test]), found[test].files) for test in cases]
        for test, case in cases.items():
            launch = self._with_older_path(run, launch, case, found[test])
        if self.runner:
            launch = equip(run, launch, kit_for(self.runner, wanted, self.narrow, os.path.realpath(run.tree)))
        elif not wanted and re.search(r"\bpytest\b", launch.script):
            launch = equip(run, launch, listening_kit())
        self._starts[run.temp] = _Start(launch.cwd, self._file_time(run), found)
        return launch

    def judge(self, run: Run, ended: Exit) -> Verdict:
        start = self._starts.pop(run.temp, None)
        verdict = by_exit_code(ended.code, self.failure)
        if not self.failure.tests and ended.code == 0:
            return verdict
        lines = plain_lines(without_tree(ended.output, run.tree))
        if start is None or ended.code in (None, CANNOT_TEST):
            if self.failure.tests and verdict.outcome is Outcome.PASS:
                verdict = Verdict.because(reasons.step_not_run())
            return _described(verdict, lines, run, start or _Start(run.tree))
        if self.failure.tests:
            return self._hunt(run, ended, lines, start)
        report = self._discover(run, lines, start) if verdict.outcome is Outcome.FAIL else None
        if report is None:
            if ended.code not in COMMAND_MISSING and (complaint := nothing_started(lines)):
                verdict = not_started(reasons.nothing_started(complaint), self.failure)
                return replace(_described(verdict, lines, run, start), excerpt=complaint)
            return _described(verdict, lines, run, start)
        verdict = replace(verdict, failed=report.failed, runner=report.runner)
        first = report.failed[0]
        homes = self._sources_of(report.runner).homes(split(report.runner, first), run.sha)
        return _with_detail(verdict, report, first, homes, run, start)

    def _discover(self, run: Run, lines: Sequence[str], start: _Start) -> Report | None:
        recorded = _recorded(self.runner or "pytest", read_records(run), lines)
        if recorded and recorded.failed:
            return recorded
        for report in read_all(lines):
            if report.failed and report.runner not in ("junit", recorded and recorded.runner):
                return report
        if run.sha != self.bad and self.runner != "junit":  # Walking the tree would slow an instant check.
            return None
        report = _from_files(run, lines, start)[0]
        return report if report.failed else None

    def _hunt(self, run: Run, ended: Exit, lines: Sequence[str], start: _Start) -> Verdict:
        texts = read_records(run)
        report, refused = self._read(run, lines, texts, start)
        evidence = Evidence(report, self._sources_of(report.runner), run, ended.code)
        seen = {test: evidence.state(test, start.found[test]) for test in self.failure.tests}
        states = {test: state for test, (state, _) in seen.items()}
        verdict = Verdict(Outcome.PASS, tests=states, failed=report.failed, runner=report.runner)
        if any(re.search("(?m)^narrowed", text) for text in texts) or self._maven_narrowed(run, report):
            verdict = replace(verdict, narrowed=self._what_ran())
        if failing := [test for test in states if states[test] is TestState.FAILED]:
            verdict, first = replace(verdict, outcome=Outcome.FAIL), failing[0]
            return _with_detail(verdict, report, seen[first][1][0], start.found[first].files, run, start)
        if silent := [test for test in states if states[test] is TestState.NOT_RUN]:
            test = silent[0]
            reason = f"{test} did not run"
            if evidence.did_not_load(split(report.runner, test), start.found[test]):
                reason = f"{test} could not be loaded"
            elif seen[test][1]:
                reason = f"{test} was skipped or not reached"
            verdict = replace(verdict, outcome=Outcome.SKIP, reason=refused[0] if refused else reason)
            cause = Cause.NOT_STARTED if ended.code in COMMAND_MISSING else Cause.TEST_NOT_RUN
            return _described(replace(verdict, cause=cause), lines, run, start)
        return verdict

    def _read(
        self, run: Run, lines: Sequence[str], texts: Sequence[str], start: _Start
    ) -> tuple[Report, list[str]]:
        if self.runner not in READERS or self.runner == "junit":
            return _from_files(run, lines, start)
        if report := _recorded(self.runner, texts, lines):
            for test in set(self.failure.tests) & set(report.details) - set(report.failed):
                report.add(test, TestState.FAILED)  # In an invocation that the hooks did not reach.
            return report, []
        report = READERS[self.runner](lines)
        report.listed |= records.read(self.runner, texts).listed
        return report, []

    def _as_here(self, case: Case, found: Whereabouts) -> Case:
        """Go selects by package, so name none when the test has moved: all of them are then run."""
        if self.runner == "go" and (found.absent or list(found.files) != self._homes(case)):
            return case._replace(place="")
        return case

    def _with_older_path(self, run: Run, launch: Launch, case: Case, found: Whereabouts) -> Launch:
        """A command that names the test's file gets the name that the file has at this commit."""
        homes = self._homes(case)
        if found.absent or len(homes) != 1 or len(found.files) != 1 or os.path.lexists(run.tree / homes[0]):
            return launch
        paths = [Path(os.path.relpath(run.tree / path, launch.cwd)) for path in (homes[0], found.files[0])]
        spellings = [[path.as_posix() for path in paths]]
        if self.runner == "unittest":
            spellings.append([".".join(path.with_suffix("").parts) for path in paths])
        script = launch.script
        for new, old in spellings:
            if re.fullmatch(r"\w[\w./-]*", old):
                script = re.sub(rf"(?<=[ '\"])(\./)?{re.escape(new)}(?![\w/-]|\.py\b)", old, script)
        return replace(launch, script=script)

    def _homes(self, case: Case) -> list[str]:
        return self._sources_of(self.runner or "junit").homes(case, self.bad)

    def _maven_narrowed(self, run: Run, report: Report) -> bool:
        """Maven has no hook to tell us, so look at what it ran."""
        if not self.narrow or report.runner != "junit" or not (run.tree / "pom.xml").is_file():
            return False
        names = tuple(split("junit", test).name for test in self.failure.tests)
        return all(names) and all(split("junit", test).name.startswith(names) for test in report.states)

    def _what_ran(self) -> str:
        number = len(self.failure.tests)
        tests = "failing test" if number == 1 else counted(number, "failing test")
        return f"only the files of the {tests}" if self.runner == "node:test" else f"only the {tests}"

    def _sources_of(self, runner: str) -> Sources:
        return self._sources.setdefault(runner, Sources(self.repo, self.bad, runner))

    def _guess_runner(self) -> str | None:
        test = self.failure.tests[0]
        scripts = self._sources_of(JAVASCRIPT[0])
        if runner := guess_runner(test):
            return runner
        return scripts.javascript_runner(split(JAVASCRIPT[0], test))

    def _file_time(self, run: Run) -> int:
        """Now, by the clock that dates files, which runs a little behind the system's."""
        try:
            os.utime(run.temp)
            return run.temp.stat().st_mtime_ns
        except OSError:
            return 0


def _recorded(runner: str, texts: Sequence[str], lines: Sequence[str]) -> Report | None:
    """The hooks' exact account, with the tracebacks that only the output has."""
    if not texts or runner not in ("pytest", "unittest"):
        return None
    report = records.read(runner, texts)
    report.details |= READERS[runner](lines).details
    return report


def _from_files(run: Run, lines: Sequence[str], start: _Start) -> tuple[Report, list[str]]:
    report, refused = read_result_files(run.tree, start.time_ns)
    for sentence in refused:
        run.note(f"Not read: {sentence}.")
    return report if report.states else READERS["junit"](lines), refused


def _described(verdict: Verdict, lines: Sequence[str], run: Run, start: _Start) -> Verdict:
    files = files_mentioned(lines, run.tree, start.cwd, ())
    return replace(verdict, excerpt=excerpt.of_output(lines), files=files)


def _with_detail(
    verdict: Verdict, report: Report, test: str, homes: Sequence[str], run: Run, start: _Start
) -> Verdict:
    detail = without_tree("\n".join(report.details.get(test, ())), run.tree).split("\n")
    files = files_mentioned(detail, run.tree, start.cwd, homes)
    return replace(verdict, excerpt=excerpt.of_test(report.runner, test, detail), files=files)
