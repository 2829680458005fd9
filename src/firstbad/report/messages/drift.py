"""What the search outside the repository says as it goes, and its notes."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import PurePath

from firstbad.model import Observation, Outcome, counted, short
from firstbad.packages import AsOf
from firstbad.report.figures import first_few
from firstbad.result import Result

UNSTEADY = "Runs with the same packages gave different answers, so no release is named."
FAILS_OTHERWISE_TODAY = (
    "With today's packages it fails in another way, so a later release has a fault too. "
    "Add the limit and search again."
)
NOTHING_ASKED = (
    "No installer asked an index for a package, so the date changed nothing. A lock file may settle the versions, "
    "or the command may install into an environment that already has them: make a new one in `--setup`."
)
NEEDS_PYTHON = "This check installs as of a date, which needs Python 3.11 or later."
DEMO_START = (
    "\nSometimes no commit is to blame. This project has one commit, which passed a month ago and fails today.\n"
    "Its packages come from a small index on this machine."
)
TOOL_NAMES = {
    "python": "Python",
    "node": "Node",
    "go": "Go",
    "java": "Java",
    "rust": "Rust",
    "ruby": "Ruby",
    "php": "PHP",
}


def day(time: float) -> str:
    date = datetime.fromtimestamp(time, UTC)
    return f"{date.day} {date:%B %Y}"


def installing(as_of: AsOf, hidden: Sequence[str] = ()) -> str:
    return f"Installing {installed(as_of, hidden)}."


def installed(as_of: AsOf, hidden: Sequence[str]) -> str:
    return _described(as_of) + (f", without {first_few(hidden, 3, str)} and later" if hidden else "")


def searching(as_of: AsOf) -> str:
    return f"Searching the commits with {_described(as_of)}."


def searched(as_of: AsOf) -> str:
    return f"The good end does not pass with what is installed today, so the search used {_described(as_of)}."


def _described(as_of: AsOf) -> str:
    when = "each commit's date" if as_of.of_commit else as_of.time and day(as_of.time)
    text = f"the packages of {when}" if when else "today's packages"
    tools = [f"{TOOL_NAMES.get(name, name)} {version}" for name, version in as_of.toolchains]
    tools += [f"`{name}` at {short(commit)}" for name, commit in as_of.actions]
    text += "".join(f", with {key.partition(':')[2]} below {version}" for key, version in as_of.below)
    return f"{text} and {first_few(tools, 3, str)}" if tools else text


def stopped(reason: Exception) -> str:
    return f"The search for what changed outside the repository did not finish: {str(reason).rstrip('.')}."


def no_better_then(time: float, run: Observation) -> str:
    how = f"cannot be tested ({run.verdict.reason})" if run.outcome is Outcome.SKIP else "fails too"
    log = PurePath(run.log).name  # The folder may be a runner's.
    return f"With what had been published by {day(time)}, {short(run.sha)} {how}. Its log is `logs/{log}`."


def maybe_too_early(as_of: AsOf) -> str:
    return (
        f"The set-up had only {_described(as_of)}. If it needs a later release, give `--as-of` a later date."
    )


def index_refused(host: str, status: int) -> str:
    if status in (401, 403):
        return (
            f"The index at `{host}` refused firstbad ({status}). It reads credentials from the index's address, "
            "`.netrc`, `.npmrc` and the installers' variables, but not from a keyring."
        )
    return f"The index at `{host}` " + (
        f"answered {status}." if status else "gave no answer that could be read."
    )


def undated(names: Sequence[str]) -> str:
    return f"The index has no publication dates for {_names(names)}, so today's releases were installed at every date."


def too_new(names: Sequence[str]) -> str:
    return f"Newer than the date, and installed all the same from a lock file or another source: {_names(names)}."


def not_from_index(names: Sequence[str]) -> str:
    return (
        f"The date did not apply to {_names(names)}, for which no installer asked an index: "
        "a lock file, a folder or the existing environment gave them."
    )


def error_changed(name: str, first: str, later: str) -> str:
    return f"With `{name}` {first} it fails with another error. Today's error begins with {later}."


def came_again(name: str, first: str, fix: str) -> str:
    return f"An earlier fault came with `{name}` {first} and was gone in {fix}."


def older_series_fails(name: str, version: str) -> str:
    return f"`{name}` {version}, a later release of the older series, does not pass either. The limit leaves it out."


def also_held_back(names: Sequence[str]) -> str:
    return f"{_names(names)} also stayed at an older release on both sides of the proof."


def uses_copies(folder: str, late: Sequence[str], total: int, install_line: str) -> str:
    since = (
        f"Of its {counted(total, 'package')}, {_names(late)} came after the good commit. "
        if 0 < len(late) < total
        else ""
    )
    return (
        f"The command uses your `{folder}` as it is, so older packages could not be tried. {since}"
        f"To have a release named, let each run install: `--setup '{install_line}'`."
    )


def demo_answer(result: Result) -> str:
    return "\n".join(("", result.summary, *result.next_steps[:1]))


def _names(names: Sequence[str]) -> str:
    return first_few(names, 5, lambda name: f"`{name}`")
