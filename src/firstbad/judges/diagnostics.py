"""Hunts a linter's or compiler's diagnostics as if they were tests."""

import os
import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path

from firstbad.errors import Cause
from firstbad.frameworks import linters
from firstbad.frameworks.common import excerpt
from firstbad.frameworks.common.layout import fit_file
from firstbad.frameworks.common.linter import Diagnostic, Linter, Unreported
from firstbad.git import history
from firstbad.git.repo import Repo
from firstbad.judges import error_lines
from firstbad.judges.exit_code import COMMAND_MISSING
from firstbad.model import Failure, Outcome, TestState, Verdict
from firstbad.report.reasons import tests as reasons

MAX_FILES = 20
MAX_PLACES = 100


@dataclass(frozen=True)
class LintRun:
    sha: str
    tree: Path
    cwd: Path
    script: str
    lines: Sequence[str]
    code: int | None


def is_diagnostic(test: str, runner: str | None) -> bool:
    return runner in linters.NAMES and bool(re.match(r"[^:]+: ", test))


class DiagnosticJudge:
    def __init__(self, repo: Repo, bad: str) -> None:
        self.repo, self.bad = repo, bad
        self.files = lru_cache(4)(self._list_files)
        self.changes = lru_cache(4)(self._find_changes)

    def exists(self, test: str, sha: str) -> bool:
        return bool(self.locate(test.partition(": ")[0], sha))

    def locate(self, path: str, sha: str, folder: str = ".") -> str:
        """The file of a commit that a tool means, which may have run in any folder. Empty if there is none."""
        namesakes = self.files(sha).get(posixpath.basename(path), [])
        if (nearest := posixpath.normpath(posixpath.join(folder, path))) in namesakes:
            return nearest
        return min((one for one in namesakes if fit_file(path, one)), key=len, default="")

    def naming(self, verdict: Verdict, run: LintRun) -> Verdict | None:
        """The verdict with the run's diagnostics, when it has any."""
        reading = _Diagnostics(self, run)
        return reading.quoted(verdict, reading.errors) if reading.errors else None

    def by_hunted(self, failure: Failure, run: LintRun) -> Verdict:
        if run.code == 0:
            passed = dict.fromkeys(failure.tests, TestState.PASSED)
            return Verdict(Outcome.PASS, tests=passed, runner=failure.runner)
        reading = _Diagnostics(self, run)
        states: dict[str, TestState] = {}
        shown: dict[str, Diagnostic] = {}
        for test in failure.tests:
            states[test], found = reading.state_of(test, linters.owner(test, failure.runner))
            shown |= {test: found} if found else {}
        verdict = Verdict(Outcome.FAIL if shown else Outcome.PASS, tests=states, runner=failure.runner)
        if reading.errors:
            verdict = reading.quoted(verdict, shown or reading.errors)
        if shown or TestState.NOT_RUN not in states.values():
            return verdict
        if not reading.errors:
            lines = error_lines.of_output(run.lines)
            verdict = replace(verdict, error_lines=lines, excerpt=excerpt.of_output(run.lines))
        reason = reasons.other_failure((*verdict.failed, *verdict.error_lines), run.code)
        cause = Cause.NOT_STARTED if run.code in COMMAND_MISSING else reason.cause
        return replace(verdict, outcome=Outcome.SKIP, reason=str(reason), cause=cause)

    def _list_files(self, sha: str) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in history.list_files(self.repo, sha):
            by_name.setdefault(posixpath.basename(path), []).append(path)
        return by_name

    def _find_changes(self, sha: str) -> dict[str, str]:
        """The files that differ at the bad end, each with the path that it has at this commit."""
        return {change.path: change.old_path for change in history.changes(self.repo, sha, self.bad)}


class _Diagnostics:
    """Those of one run."""

    def __init__(self, judge: DiagnosticJudge, run: LintRun) -> None:
        self.judge, self.run = judge, run
        self.folder = Path(os.path.relpath(run.cwd, run.tree)).as_posix()
        self.locate = cache(lambda path: judge.locate(path, run.sha, self.folder))
        self.found = linters.read(run.lines, lambda path: bool(self.locate(path)))
        self.errors = linters.errors(self.found)

    def quoted(self, verdict: Verdict, shown: Mapping[str, Diagnostic]) -> Verdict:
        lines = (
            f"{one.path}{one.line and ':'}{one.line}: {one.code}{one.code and ' '}{one.message}"
            for one in list(shown.values())[: excerpt.MAX_LINES]
        )
        files = dict.fromkeys(filter(None, (self.locate(one.path) for one in shown.values())))
        found = {**self.errors, **shown}
        symptoms = linters.symptoms(found)
        kinds = {symptoms[name] for name in list(shown)[:MAX_PLACES]}
        alike = [name for name in found if symptoms[name] in kinds and found[name].line][:MAX_PLACES]
        return replace(
            verdict,
            failed=tuple(self.errors),
            symptoms=symptoms,
            places={name: f"{self.locate(found[name].path)}:{found[name].line}" for name in alike},
            runner=verdict.runner or next(iter(shown.values())).tool,
            excerpt="\n".join(line[: excerpt.MAX_WIDTH] for line in lines),
            files=tuple(files)[:MAX_FILES],
        )

    def state_of(self, test: str, linter: Linter) -> tuple[TestState, Diagnostic | None]:
        if test in self.errors:
            return TestState.FAILED, self.errors[test]
        written, _, text = test.partition(": ")
        at_bad = self.judge.locate(written, self.judge.bad, self.folder) or written
        changes = self.judge.changes(self.run.sha)
        path = changes.get(at_bad, at_bad)
        if found := self._errors_from_root.get(f"{path}: {text}"):
            return TestState.FAILED, found
        others = [one for one in self._errors_from_root.values() if one.tool == linter.name]
        run = Unreported(path, text, self._lines, others, at_bad in changes)
        passed = f"{path}: {text}" not in self._all_from_root and linter.checked(run)
        return TestState.PASSED if passed and self._was_given(run, linter) else TestState.NOT_RUN, None

    def _was_given(self, run: Unreported, linter: Linter) -> bool:
        """A tool may be run once for each project or folder, and not get as far as this file's turn."""
        if run.in_file:
            return True
        projects = {self._project(one.path, linter) for one in run.others}
        if projects and self._project(run.path, linter) not in projects:
            return False
        calls = self._calls(linter)
        if any("$" in call for call in calls) and re.search(r"\bdone\b", self._commands):
            return not run.others  # A loop over files may end at the first that fails.
        for arguments in calls if len(calls) > 1 else ():
            words = re.findall(r"(?<!config )(?<!-file )(?<!-c )(?<!\S)[\w./]\S*", arguments)
            here = [word for word in words if os.path.exists(self.run.cwd / word)]
            paths = [posixpath.normpath(posixpath.join(self.folder, word)) for word in here]
            if not paths or _is_within(run.path, paths):
                return True
            if not run.others or any(_is_within(one.path, paths) for one in run.others):
                return False
        return True

    def _project(self, path: str, linter: Linter) -> str:
        folders = map(posixpath.dirname, self.judge.files(self.run.sha).get(linter.project_file, ()))
        return max((folder for folder in folders if _is_within(path, [folder])), key=len, default="")

    def _calls(self, linter: Linter) -> list[str]:
        """The arguments of each call of the tool."""
        start = r"(?m)(?:^|&&|;|\bdo |\brun |\bnpx |\bexec | -m |^[>$+]) *(?:\S*/)?"
        pattern = rf"{start}(?:{linter.command})(?= |$)([^&;|\n]*)"
        calls = re.findall(pattern, self._commands) if linter.command else []
        return list(dict.fromkeys(map(str.strip, calls)))

    @cached_property
    def _commands(self) -> str:
        """The script, and the output, in which make and npm echo theirs."""
        return "\n".join((self.run.script, *self._lines))

    @cached_property
    def _lines(self) -> list[str]:
        return linters.tools_lines(self.run.lines)

    @cached_property
    def _all_from_root(self) -> dict[str, Diagnostic]:
        """With the warnings: whether one would have failed the run is not known when errors did."""
        return linters.by_id(replace(one, path=self.locate(one.path) or one.path) for one in self.found)

    @cached_property
    def _errors_from_root(self) -> dict[str, Diagnostic]:
        return linters.errors(self._all_from_root.values())


def _is_within(path: str, places: Sequence[str]) -> bool:
    return any(place in (".", path) or path.startswith(f"{place}/") for place in places)
