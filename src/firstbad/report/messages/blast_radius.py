"""Why an item is in the blast radius, and notes on what the list lacks."""

from collections.abc import Sequence
from enum import StrEnum

from firstbad.model import Outcome, counted, short
from firstbad.report.figures import first_few
from firstbad.report.messages.explaining import in_brief
from firstbad.result import Bump

ALSO_BROKEN = "passes at the parent and fails at the culprit"
ADDED = "added by the culprit"
DELETED = "deleted by the culprit"
FAILING_TEST = "has the failing test"
OWN_TESTS = "has tests of its own"
NO_VERSION_READ = "check what it installs now; no moved version was read"


class Concern(StrEnum):
    """Why a changed file needs a look."""

    MIGRATION = "a database migration, which a revert does not undo where it has run"
    WORKFLOW = "a workflow, so it affects every CI run"
    CONFIGURATION = "configuration, which may affect any code"
    DEPENDENCY = "it decides what is installed"
    TEST = "a test"
    UNTESTED = "no test imports it or is named after it"


class Topic(StrEnum):
    LINE_COUNTS = "line counts"
    CALLERS = "callers"
    IMPORTERS = "importers and tests"
    DEPENDENCIES = "dependencies"
    OWNERS = "owners"
    CO_CHANGES = "files that often change too"
    LATER_COMMITS = "later commits"
    REFS = "releases and branches"


def failed(error: Exception) -> str:
    return f"The blast radius could not be worked out ({in_brief(error)})."


def left_out(topic: Topic, error: Exception) -> str:
    return f"The blast radius leaves out {topic} ({in_brief(error)})."


def shortened(kind: str, most: int, count: int) -> str:
    return f"The blast radius lists the first {most} of {count:,} `{kind}` items."


def changed(how: str, concern: Concern | None) -> str:
    return "; ".join(filter(None, (how, concern)))


def submodule_moved(old: str, new: str) -> str:
    return f"a submodule, moved from `{short(old)}` to `{short(new)}`"


def edited(paths: tuple[str, str], modes: tuple[str, str], lines: tuple[int, int] | None) -> str:
    """`lines` are those added and removed, or None when the contents are the same."""
    facts = [f"renamed from `{paths[0]}`"] if paths[0] != paths[1] else []
    if modes[0] != modes[1]:
        facts.append(f"mode {modes[0]} to {modes[1]}")
    if lines:
        facts.append(f"+{lines[0]:,} −{lines[1]:,} lines" if any(lines) else "new contents")
    return ", ".join(facts)


def imports(path: str, through: str, distance: int, importers: int) -> str:
    by_way_of = f" through `{through}`" if distance > 1 else ""
    further = f", {distance} imports away" if distance > 2 else ""
    onward = f"; imported by {counted(importers, 'file')}" if importers > 1 else ""
    return f"imports `{path}`{by_way_of}{further}{onward}"


def calls(function: str, name: str, callers: Sequence[str]) -> str:
    named = first_few([caller for caller in callers if caller], 2, lambda caller: f"`{caller}`")
    return f"calls `{function if function.endswith(name) else name}`{named and f' in {named}'}"


def named_after(path: str) -> str:
    return f"named after `{path}`"


def bumped(bump: Bump) -> str:
    before, after = (f"`{version}`" if version else "any version" for version in (bump.before, bump.after))
    files = ", ".join(f"`{path}`" for path in bump.paths)
    if bump.before is None:
        return f"added at {after} in {files}"
    move = f"removed (was {before})" if bump.after is None else f"moved from {before} to {after}"
    return f"{move} in {files}"


def owns(paths: Sequence[str]) -> str:
    others = f" and {len(paths) - 1:,} more of the changed files" if paths[1:] else ""
    return f"owns `{paths[0]}`{others}, by CODEOWNERS"


def changes_with(path: str, together: int, total: int) -> str:
    return f"changed in {together} of the last {total} commits to `{path}`, but not in this one"


def edits_later(path: str, subject: str, later: Sequence[str], most: int) -> str:
    then = f" (then {first_few(later, most, lambda sha: f'`{short(sha)}`')})" if later else ""
    return f"edits the culprit's lines in `{path}`{then}: {subject.replace('`', '')}"


def first_release(outcome: Outcome | None, reverted: bool) -> str:
    return f"the first release that contains this commit; {_seen_there(outcome, reverted)}"


def maintained_branch(outcome: Outcome | None, reverted: bool) -> str:
    return f"a maintained branch that contains this commit; {_seen_there(outcome, reverted)}"


def _seen_there(outcome: Outcome | None, reverted: bool) -> str:
    if outcome in (Outcome.PASS, Outcome.FAIL):
        return f"it {'passed' if outcome is Outcome.PASS else 'failed'} there"
    return "not tested, but it has a revert of it too" if reverted else "not tested, so it may have a fix too"


def contains_culprit(is_tag: bool, others: int = 0) -> str:
    rest = f", as do {others:,} more before it" if others else ""
    return f"this {'tag' if is_tag else 'branch'} contains the commit{rest}"
