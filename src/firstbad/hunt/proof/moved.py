"""A failure may only have moved: to a renamed test, to another case of its parameters, or to another file."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import Path

from firstbad import frameworks
from firstbad.conclusions import Found, Range
from firstbad.explain.files import is_test
from firstbad.frameworks.common.symptoms import LOAD, TEARDOWN, normalised
from firstbad.git import history
from firstbad.git.line_changes import line_changes
from firstbad.hunt.proof import diagnostics
from firstbad.hunt.proof.whole_command import tests_changed, whole_run
from firstbad.hunt.runs import evidence
from firstbad.hunt.runs.session import Session
from firstbad.hunt.runs.target import Target
from firstbad.judges.diagnostics import is_diagnostic
from firstbad.judges.tests import TestJudge
from firstbad.model import Symptom

SIMILAR_NAMES = 0.7
MOST_INSERTED = 5


@dataclass(frozen=True)
class Move:
    by: str  # The failure was there at this commit.
    # The ids that it had there, by the hunted ones. None: another failure hides its start.
    ids: Mapping[str, str | None]


def find_move(session: Session, target: Target, found: Found | Range) -> Move | None:
    together = isinstance(found, Found) and found.together
    for parent in session.graph(target).parents[found.failing] if together else [found.passing]:
        change = _Change(session, target, parent, found.failing)
        tests = [test for test in found.proof.tests or () if change.may_have_moved(test)]
        ids = {
            test: earlier
            for test in tests
            if (earlier := change.earlier_id(test))
            or change.was_hidden(test)
            or change.may_have_shifted(test)
        }
        if ids:
            return Move(parent, ids)
        if unloaded := [test for test in tests if change.may_be_renamed_unseen(test)]:
            return Move(found.failing, dict.fromkeys(unloaded))
    for test in found.proof.tests or ():
        if isinstance(found, Found) and is_diagnostic(test, target.failure.runner):
            symptoms = _Change(session, target, found.parent, found.culprit).symptoms(test)
            if second := diagnostics.later_instance(session, target, found, test, symptoms):
                return Move(second[0], {test: second[1]})
    return None


@dataclass
class _Change:
    """From a parent to the commit at which the hunted tests begin to fail."""

    session: Session
    target: Target
    parent: str
    culprit: str

    def may_have_moved(self, test: str) -> bool:
        """Only then is the parent's whole run worth its price."""
        has_position = re.search(r"\d", test.rpartition("/")[2]) and self._changes_tests
        around = any(symptom.phase for symptom in self.symptoms(test))
        return bool(
            test in self._new or has_position or around or is_diagnostic(test, self.target.failure.runner)
        )

    def earlier_id(self, test: str) -> str | None:
        symptoms, split = self.symptoms(test), frameworks.named(self.target.failure.runner).split
        if is_diagnostic(test, self.target.failure.runner):
            return diagnostics.no_more_than_before(
                symptoms, *map(self._failures, (self.parent, self.culprit))
            )
        same = [other for other, had in self._gone.items() if had in symptoms]
        for other in same:
            if self._gone[other].phase or self._shifted(other, test):
                return other
        if test not in self._new:
            return None
        # The renaming commit may have edited the test too, and a message may hold its name or vary anyway.
        kinds, varies = (
            {symptom.kind for symptom in symptoms},
            len(symptoms) > 1 or not any(one.message for one in symptoms),
        )
        alike = [
            other
            for other, had in self._gone.items()
            if (had.kind in kinds or "" in (had.kind, *kinds))
            and (varies or _similar(split(other).name, split(test).name))
        ]
        return next(
            (
                other
                for other in (*same, *alike)
                if split(other)[:3] == split(test)[:3] or not self._exists(other)
            ),
            None,
        )

    def was_hidden(self, test: str) -> bool:
        """A shared teardown's error goes to the last test. If that failed by itself too, only the output has it."""
        messages = [
            one.message.partition("\n")[0]
            for one in self.symptoms(test)
            if one.phase == TEARDOWN and one.message
        ]
        if not messages:
            return False
        before = whole_run(self.session, self.target, self.parent)
        lines = (
            Path(before.log).read_text(errors="replace").splitlines() if Path(before.log).is_file() else []
        )
        about_teardown = before.verdict.failed and any(TEARDOWN in line.lower() for line in lines)
        return bool(about_teardown) and any(messages[0] in normalised(line) for line in lines[-5000:])

    def may_have_shifted(self, test: str) -> bool:
        """An inserted case that fails too keeps every earlier id red, so nothing shows which case was which."""
        if is_diagnostic(test, self.target.failure.runner):
            return False
        symptoms = self.symptoms(test)
        return any(
            had in symptoms and _counts_cases(other, test) and self._shifted(other, test)
            for other, had in self._failures(self.parent).items()
        )

    def may_be_renamed_unseen(self, test: str) -> bool:
        """Its file did not load at the parent, so nothing shows whether a test that has gone from it failed."""
        if is_diagnostic(test, self.target.failure.runner):
            return diagnostics.out_of_unparsed_file(
                self.session, self.parent, self.culprit, self._failures(self.parent)
            )
        split = frameworks.named(self.target.failure.runner).split
        unloaded = (
            [split(other) for other, had in self._gone.items() if had.phase == LOAD]
            if test in self._new
            else []
        )
        if not any(case.place == split(test).place and not case.name for case in unloaded):
            return False
        changed = history.changes(self.session.store, self.parent, self.culprit, renames=False)
        paths = [change.path for change in changed if is_test(change.path)]
        change = line_changes(self.session.store, [(self.parent, self.culprit)], paths).get(self.culprit)
        return bool(change and change.removed)

    def _shifted(self, other: str, test: str) -> bool:
        """Ids that count a function's cases shift when one is inserted. A number that is written out does not."""
        split = frameworks.named(self.target.failure.runner).split
        if re.sub(r"\d+", "", other) != re.sub(r"\d+", "", test) or not self._changes_tests:
            return False
        return split(other).name == split(test).name or not self._exists(other)

    def _exists(self, test: str) -> bool:
        judge = self.session.judge(self.target)
        assert isinstance(judge, TestJudge)
        return judge.exists(self.session.secrets.reveal(test), self.culprit)

    def symptoms(self, test: str) -> set[Symptom]:
        runs = self.session.runs_at(self.culprit)
        return {seen.verdict.symptoms[test] for seen in runs if test in seen.verdict.symptoms} or {Symptom()}

    @cached_property
    def _new(self) -> set[str]:
        return evidence.not_run_at(self.session, self.parent)

    @cached_property
    def _changes_tests(self) -> bool:
        return tests_changed(self.session, self.target, self.parent, self.culprit)

    @cached_property
    def _gone(self) -> dict[str, Symptom]:
        """What fails at the parent, and not in that way at the culprit."""
        before = self._failures(self.parent)
        after = self._failures(self.culprit) if before else {}
        flaky = () if self.session.options.flaky else evidence.unsteady_tests(self.session)
        return {test: had for test, had in before.items() if after.get(test) != had and test not in flaky}

    def _failures(self, sha: str) -> dict[str, Symptom]:
        """In any whole run with the same workflow, since the failure may be intermittent."""
        newest, own = whole_run(self.session, self.target, sha), self.target.own_workflows
        alike = (seen for seen in self.session.runs_at(sha) if seen.key and seen.key.own_workflows == own)
        runs = [*(seen for seen in alike if not seen.verdict.narrowed), newest]
        return {
            test: seen.verdict.symptoms.get(test, Symptom()) for seen in runs for test in seen.verdict.failed
        }


def _counts_cases(earlier: str, later: str) -> bool:
    """Whether the ids differ in one number, which is a few higher in the later."""
    numbers = zip(*(map(int, re.findall(r"\d{1,9}", test)) for test in (earlier, later)), strict=False)
    steps = [new - old for old, new in numbers if new != old]
    return len(steps) == 1 and 0 < steps[0] <= MOST_INSERTED


def _similar(one: str, other: str) -> bool:
    one, other = (name.lower().removeprefix("test") for name in (one, other))
    return one in other or other in one or SequenceMatcher(None, one, other).ratio() >= SIMILAR_NAMES
