"""One table of options, read from text in the same way for flags and for action inputs."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from firstbad.errors import FirstbadError
from firstbad.packages import AsOf
from firstbad.request import Options

MAX_JOBS = 64


@dataclass(frozen=True)
class Option:
    name: str
    placeholder: str | None  # None for a switch.
    help: str
    read: Callable[[str], Any] = str
    repeatable: bool = False


def read_switch(text: str) -> bool:
    word = text.strip().lower()
    if word not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
        raise ValueError("true or false")
    return word in ("true", "yes", "on", "1")


def _count(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text.strip()) or int(text) < 1:
        raise ValueError("a whole number, at least 1")
    return int(text)


def _number(text: str, wanted: str = "a number", above: float = -math.inf, below: float = math.inf) -> float:
    try:
        value = float(text)
    except ValueError:
        raise ValueError(wanted) from None
    if not above < value < below:
        raise ValueError(wanted)
    return value


def _seconds(text: str) -> float:
    return _number(text, "a number of seconds above 0", above=0)


def _probability(text: str) -> float:
    return _number(text, "a probability above 0.5 and below 1, such as 0.99", above=0.5, below=1)


def _date_or_commit(text: str) -> str:
    try:
        AsOf.parse(text.strip())
    except (ValueError, OverflowError):
        raise ValueError("a date such as 2023-09-29 or 2023-09-29T12:00Z, or the word `commit`") from None
    return text.strip()


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals or not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name.strip()):
        raise ValueError("NAME=VALUE")
    return name.strip(), value


def _pattern(text: str) -> str:
    try:
        groups = re.compile(text).groups
    except re.error as error:
        raise ValueError(f"a valid regular expression ({error})") from None
    if not groups:
        raise ValueError(r"a regular expression with a group around the number, such as 'p95=([\d.]+)'")
    return text


OPTIONS = (
    Option("good", "REF", "A commit that passes. Without it, search back until one does.", str.strip),
    Option("bad", "REF", "A commit that fails. Default: HEAD.", str.strip),
    Option("since", "DATE", "Start looking for a good commit at this date, such as 'last week'."),
    Option("find-fix", None, "Find the commit that mended the check, after the failing `bad`.", read_switch),
    Option("setup", "COMMAND", "Runs before the test. When it fails, the commit is untestable."),
    Option("overlay", "PATH", "Lay today's copy of this file over every commit.", str.strip, True),
    Option("skip-step", "NAME", "Leave this step of the job out.", str.strip, True),
    Option(
        "as-of",
        "DATE",
        "Install dependencies as published on this date. `commit`: on each commit's own.",
        _date_or_commit,
    ),
    Option("confirm", "N", "Fresh runs each at the culprit and its parent. Default: 3.", _count),
    Option("repeat", "N", "Runs of a passing bad end before giving up. Default: 3.", _count),
    Option("env", "NAME=VALUE", "Given to every run, and stands in for secrets.NAME.", _assignment, True),
    Option("reset", "COMMAND", "Restores outside state, such as a database, before each run."),
    Option("jobs", "N", "Commits tested at once. Default: 1, with two installs at once.", _count),
    Option("timeout", "SECONDS", "Limit for one run. Default: none.", _seconds),
    Option("budget", "SECONDS", "Limit for the whole search.", _seconds),
    Option("max-runs", "N", "Limit on the number of runs.", _count),
    Option("resume", None, "Continue the last search of this check from its journal.", read_switch),
    Option("flaky", None, "Search statistically for an intermittent failure.", read_switch),
    Option("confidence", "P", "How sure a statistical search must be. Default: 0.99.", _probability),
    Option("metric", "REGEX", "Judge the number in the regex's first group of the output.", _pattern),
    Option("metric-file", "PATH", "Judge the numbers in a benchmark tool's result file.", str.strip),
    Option("wall-time", None, "Judge the command's duration.", read_switch),
    Option("threshold", "X", "A number past this is bad. Default: learn from the two ends.", _number),
    Option("higher-is-better", None, "A lower number is the regression.", read_switch),
    Option("image", "PATH", "Judge the picture that the command writes here.", str.strip),
    Option("baseline", "FILE", "The right picture. Default: the good commit's.", str.strip),
    Option("no-explain", None, "Stop once the culprit is confirmed.", read_switch),
    Option("allow-sudo", None, "Let replayed steps use sudo on this machine.", read_switch),
    Option("dry-run", None, "Print the plan and run nothing.", read_switch),
    Option("out", "DIR", "Where result, report, predicate and logs go.", str.strip),
)


def read_options(given: Mapping[str, Sequence[str]], prefix: str = "--") -> Options:
    """Build options from their texts by name. `prefix` is how an error message spells a name."""
    values: dict[str, Any] = {}
    for option in OPTIONS:
        parsed = [_read(option, text, prefix) for text in given.get(option.name, ())]
        if parsed:
            values[option.name.replace("-", "_")] = tuple(parsed) if option.repeatable else parsed[-1]
    options = Options(
        **{**values, "env": dict(values.get("env", ())), "one_at_a_time": values.get("jobs") == 1}
    )
    _check_together(options, prefix)
    return options


def _read(option: Option, text: str, prefix: str) -> Any:
    try:
        return option.read(text)
    except ValueError as wanted:
        shown = "" if option.name == "env" else f", not {text[:80]!r}"  # It may be a secret.
        raise FirstbadError(f"`{prefix}{option.name}` takes {wanted}{shown}.") from None


def _check_together(options: Options, prefix: str) -> None:
    def given(*names: str) -> list[str]:
        return [f"`{prefix}{name}`" for name in names if getattr(options, name.replace("-", "_"))]

    for rivals in (given("good", "since"), given("metric", "metric-file", "wall-time", "image", "flaky")):
        if len(rivals) > 1:
            raise FirstbadError(f"{' and '.join(rivals)} do not go together.", "Keep one of them.")
    if (options.threshold is not None or options.higher_is_better) and not options.measures:
        raise FirstbadError(
            f"`{prefix}threshold` and `{prefix}higher-is-better` need a number to judge.",
            f"Add `{prefix}metric`, `{prefix}metric-file` or `{prefix}wall-time`.",
        )
    if options.baseline and not options.image:
        raise FirstbadError(f"`{prefix}baseline` needs a picture to compare.", f"Add `{prefix}image`.")
    if options.jobs > MAX_JOBS:
        raise FirstbadError(f"`{prefix}jobs` is limited to {MAX_JOBS}.", "Choose a smaller number.")
