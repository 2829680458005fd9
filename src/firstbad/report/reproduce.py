"""A request, written as the command line that repeats it."""

import shlex

from firstbad.model import Commit
from firstbad.options import OPTIONS
from firstbad.request import CommandCheck, Options, Request

# Those that belong to one search or one machine, and not to the check.
_LEFT_OUT = {
    "good",
    "bad",
    "since",
    "env",
    "jobs",
    "budget",
    "max-runs",
    "resume",
    "no-explain",
    "dry-run",
    "out",
}


def reproduce_line(request: Request, good: Commit | None, bad: Commit | None) -> str:
    words = ["firstbad", "run"]
    for flag, commit in (("--good", good), ("--bad", bad)):
        words += [flag, commit.sha[:12]] if commit else []
    for option in OPTIONS:
        field = option.name.replace("-", "_")
        value = getattr(request.options, field)
        if option.name not in _LEFT_OUT and value != getattr(Options(), field):
            for one in value if option.repeatable else [value]:
                words += _flag(option.name, str(one)) if option.placeholder else [f"--{option.name}"]
    secrets = "".join(f' --env {name}="${name}"' for name in request.options.env)
    return f"{shlex.join(words)}{secrets} {shlex.join(_check_words(request))}"


def _check_words(request: Request) -> list[str]:
    check = request.check
    if isinstance(check, CommandCheck):
        return ["--", *check.words] if check.words else ["--manual"]
    words = _flag("workflow", check.path)
    words += _flag("job", check.job) if check.job else []
    words += [word for key, value in check.matrix.items() for word in _flag("matrix", f"{key}={value}")]
    words += _flag("step", check.step) if check.step else []
    return words + (["--", check.command] if check.command else [])


def _flag(name: str, value: str) -> list[str]:
    return [f"--{name}={value}"] if value.startswith("-") else [f"--{name}", value]
