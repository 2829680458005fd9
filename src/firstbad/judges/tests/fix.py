"""The judge of a search for a fix. Only the bug fails, only a test that ran passes, and all else is untestable."""

import re
from collections.abc import Mapping
from dataclasses import replace

from firstbad import frameworks
from firstbad.errors import Cause, Untestable
from firstbad.frameworks.common.framework import Framework
from firstbad.frameworks.common.lines import plain_lines
from firstbad.frameworks.common.results import Results
from firstbad.judges.diagnostics import is_diagnostic
from firstbad.judges.tests import same_failure
from firstbad.judges.tests.judge import FinishedRun, TestJudge
from firstbad.judges.tests.sources import read_source
from firstbad.model import Outcome, Symptom, TestState, Verdict
from firstbad.report.reasons import fixes as reasons
from firstbad.sandbox.interfaces import Exit, Run

# How runners fail when they are given a test that does not exist.
_NO_SUCH_TEST = re.compile(
    r"(?m)^(?:ERROR: (?:file or directory )?not found: |[= ]*(?:no tests ran|\d+ deselected(?:, \d+ warnings?)?) in "
    r"|NO TESTS RAN|No tests found|(?:Error: )?No test files found|Could not find '|error: no tests? (?:to run|target)"
    r"|AttributeError: (?:type object|module) '[\w.]+' has no attribute '[Tt]est\w*'"
    r"|ModuleNotFoundError: No module named '(?:\w+\.)*(?:tests?|test_\w+|\w+_tests?)')"
)
_GONE = (TestState.ABSENT, TestState.SKIPPED)


class FixJudge(TestJudge):
    def judge(self, run: Run, ended: Exit) -> Verdict:
        verdict = super().judge(run, ended)
        if self.failure.tests:
            return self._by_states(verdict, run)
        if verdict.outcome is not Outcome.FAIL:
            return verdict
        if verdict.cause is Cause.NOT_STARTED:  # The commit that adds a script mends nothing.
            return replace(verdict, outcome=Outcome.SKIP)
        if _NO_SUCH_TEST.search("\n".join(plain_lines(ended.output))) and not self._is_written(verdict, run):
            return _untestable(verdict, reasons.no_such_test())
        hunted = self.failure
        is_shown = hunted.error_lines and set(hunted.error_lines) <= set(verdict.error_lines)
        if is_shown or hunted.exit_code is None:
            return verdict
        if ended.code == hunted.exit_code and same_failure.are_same_lines(
            hunted.error_lines, verdict.error_lines
        ):
            return verdict
        return _untestable(verdict, reasons.other_error(verdict.error_lines, ended.code))

    def symptoms(
        self, output: FinishedRun, framework: Framework, results: Results, hunted: Mapping[str, str]
    ) -> dict[str, Symptom]:
        found = super().symptoms(output, framework, results, hunted)
        for test, symptom in found.items():
            path, source = self._source(test, framework, output.run)
            detail = results.details.get(hunted.get(test, test), ())
            found[test] = replace(symptom, statements=same_failure.statements(detail, path, source))
        return found

    def _by_states(self, verdict: Verdict, run: Run) -> Verdict:
        wanted, states = dict(self.failure.symptoms), dict(verdict.tests)
        gone = [test for test in states if states[test] in _GONE]
        other = [
            test
            for test in states
            if states[test] is TestState.FAILED
            and test in wanted.keys() & verdict.symptoms.keys()
            and not is_diagnostic(test, self.runner)
            and not same_failure.is_same(
                wanted[test], verdict.symptoms[test], self._source(test, self._framework, run)[1]
            )
        ]
        verdict = replace(verdict, tests=states | dict.fromkeys((*gone, *other), TestState.NOT_RUN))
        if TestState.FAILED in verdict.tests.values():
            return verdict
        if other:
            return _untestable(verdict, reasons.other_symptom(other[0], verdict.symptoms[other[0]]))
        if gone and verdict.outcome is Outcome.PASS:
            return _untestable(verdict, reasons.test_gone(gone[0], states[gone[0]]))
        return verdict

    def _is_written(self, verdict: Verdict, run: Run) -> bool:
        """unittest reports a name that it cannot find as a failing test."""
        framework = frameworks.named(verdict.runner)
        return any(
            self._source(test, framework, run)[1] for test in verdict.failed if framework.split(test).name
        )

    def _source(self, test: str, framework: Framework, run: Run) -> tuple[str, str]:
        """The path and text of the test's file in this tree. An overlay's file may be in no commit."""
        case = framework.split(test)
        for path in self._sources(framework.layout).find(case, run.sha, run.tree).files or [case.place]:
            inside = (run.tree / path).resolve().is_relative_to(run.tree.resolve())
            if inside and (source := read_source(run.tree / path)):
                return path, source
        return "", ""


def _untestable(verdict: Verdict, reason: Untestable) -> Verdict:
    return replace(verdict, outcome=Outcome.SKIP, reason=str(reason), cause=reason.cause)
