"""What `firstbad init` prints: what it watches, what it leaves, what it chose, and why."""

from collections.abc import Sequence
from enum import Enum

STAMP = "# Written by `firstbad init` ({}), which updates this file until you edit it.\n"
ALREADY_BISECTS = "{} already runs firstbad, so nothing was written. Add --force for a second workflow."
UP_TO_DATE = "{} is up to date."
EDITED = "{} has edits of yours, so it is left alone. With --force it would change like this:"
LINKED = "{} is a link, so it is left alone. With --force a file would replace it."
WROTE = "Wrote {}. It takes effect once it is on the default branch."
SEE_PLAN = "`firstbad run --workflow FILE --job JOB --dry-run` shows what becomes of each step.\n"
NOTHING_WATCHED = "No workflow is watched, so only `/bisect` and the label start a search."
CHOSE_CONTAINER = (
    "Chose the container action: no job's steps need root or the runner's own software, "
    "and it keeps tested code away from the runner."
)
ASKED_FOR = "Chose the {} action, as `--action` asks."
MAX_LISTED = 5


class Left(Enum):
    """Why a workflow's red runs start no search."""

    UNREADABLE = "{}"
    BISECTS = "it runs firstbad"
    REUSABLE = "only other workflows run it, so its jobs count as theirs"
    CALLED = "{:.60} runs it, so its jobs are watched there"
    RELEASES = "it is a release workflow{}"
    PUBLISHES = "it publishes with `{:.60}`, and neither tests nor lints"
    NO_CHECKS = "none of its jobs tests, lints or builds anything"
    NO_PUSH = "no push to a branch and no schedule runs it"
    OTHER_BRANCHES = "a push to `{}` does not run it"


class HostNeed(Enum):
    """Why a job is better off with the host action."""

    SYSTEM = "it runs on {}"
    ARCHITECTURE = "it runs on Arm"
    SELF_HOSTED = "it relies on a self-hosted runner's own tools"
    ROOT = "it needs root, for `{:.60}`"
    DOCKER = "it uses Docker, in `{:.60}`"
    SERVICE = "it gives its container `{:.60}`"
    RUST = "it uses {} Rust, which is best left to the runner's own rustup"
    VERSIONS = "it uses {}, of which the container has only some versions"
    BUILD = "it uses {:.60}, which only the runner can install"
    SOFTWARE = "it uses the runner's own `{:.60}`"
    ACTION = "`{:.80}` needs root or the runner's own software"


class Basis(Enum):
    """How `init` came by the name of the action's repository."""

    GIVEN = "The workflow uses {uses}, as `--uses` asks."
    WRITTEN = "The workflow keeps {uses}. `--uses OWNER/REPO@REF` names another."
    INSTALLED = "The workflow uses {uses}, from which this firstbad was installed. `--uses` names another."
    OWN_ACCOUNT = (
        "One thing is left to do. This firstbad does not know which repository it came from, and the action gets a "
        "token that can write, so the workflow uses {uses}, under this repository's own account. "
        "Put a copy of firstbad there with that tag, or run `firstbad init --uses OWNER/REPO@REF`."
    )
    NO_OWNER = (
        "One thing is left to do. This firstbad does not know which repository it came from, and the action gets a "
        "token that can write, so the workflow has the placeholder {uses} and cannot run yet. "
        "Name your copy of firstbad with `firstbad init --uses OWNER/REPO@REF`."
    )


def watching(name: str, path: str) -> str:
    return f"Watching {_title(name, path)}:"


def left(name: str, path: str, why: Left, subject: str) -> str:
    if why is Left.UNREADABLE:
        return f"Passed over {path}: {subject}"
    if why is Left.RELEASES and subject:
        subject = f", and publishes with `{subject:.60}`"
    on_request = " `/bisect` still works for it." if why in (Left.NO_PUSH, Left.OTHER_BRANCHES) else ""
    return f"Leaving {_title(name, path)}: {why.value.format(subject)}.{on_request}"


def _title(name: str, path: str) -> str:
    return path if name == path else f"{name} ({path})"


def job_replayed(key: str, step: str) -> str:
    return f"  Job {key}: replayed up to the step that fails; its last check is `{step:.80}`."


def job_without_known_check(key: str) -> str:
    return f"  Job {key}: replayed up to the step that fails; no step is known to be a check."


def job_elsewhere(key: str, runner: str) -> str:
    return f"  Job {key}: not bisected, since it runs on {runner}."


def job_refused(key: str, refusal: str) -> str:
    return f"  Job {key}: {refusal}"


def job_not_read(key: str, cause: str) -> str:
    return f"  Job {key}: its steps could not be read here, so they did not count in choosing the action. {cause}"


def job_publishes(key: str, what: str) -> str:
    return f"  Job {key}: left, since it publishes with `{what:.60}` and checks nothing."


def other_jobs(keys: Sequence[str]) -> str:
    return f"  Jobs with no check: {', '.join(keys)}."


def job_warning(text: str) -> str:
    return f"    {text}"


def chose_host(needs: Sequence[tuple[str, HostNeed, str]]) -> str:
    return _with_needs("Chose the host action, which runs tested code on the runner itself:", needs)


def container_despite(needs: Sequence[tuple[str, HostNeed, str]]) -> str:
    return _with_needs("These jobs are better off with the host action, and may get no answer:", needs)


def _with_needs(heading: str, needs: Sequence[tuple[str, HostNeed, str]]) -> str:
    lines = [f"  Job {key}: {need.value.format(subject)}." for key, need, subject in needs[:MAX_LISTED]]
    more = [f"  And {len(needs) - MAX_LISTED} more."] if len(needs) > MAX_LISTED else []
    return "\n".join([heading, *lines, *more])


def job_title(key: str, path: str) -> str:
    return f"{key} of {path.rpartition('/')[2]}"
