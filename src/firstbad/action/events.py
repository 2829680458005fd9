"""What an event asks of us. Deciding that takes no request, so most runs end here."""

import re
from dataclasses import dataclass, replace

from firstbad.action.command import find_command
from firstbad.action.record import MARKER_START
from firstbad.action.settings import Inputs, Runner
from firstbad.errors import FirstbadError
from firstbad.github.types import FAILED, Post, Pull, Run, login


@dataclass(frozen=True)
class Nothing:
    reason: str


@dataclass(frozen=True)
class RunEnded:
    run: Run


@dataclass(frozen=True)
class Labelled:
    pull: Pull
    label: str
    by: str


@dataclass(frozen=True)
class Commented:
    issue: Post
    on_pull: bool
    comment: int
    arguments: str
    by: str


@dataclass(frozen=True)
class InPull:
    """We are part of a pull request's own run."""

    pull: Pull


@dataclass(frozen=True)
class InQueue:
    head: str
    base: str
    pull: int | None


@dataclass(frozen=True)
class OnBranch:
    """A push, a schedule or a dispatch: we are part of a failing run, or sent to look for one."""

    branch: str


Trigger = Nothing | RunEnded | Labelled | Commented | InPull | InQueue | OnBranch


def trigger_of(runner: Runner, inputs: Inputs, default_branch: str) -> Trigger:
    try:
        match runner.event_name:
            case "workflow_run":
                return _run_ended(runner, inputs, default_branch)
            case "pull_request" | "pull_request_target":
                return _pull(runner, inputs)
            case "issue_comment":
                return _comment(runner)
            case "merge_group":
                group = runner.event["merge_group"]
                queued = re.search(r"/pr-(\d+)-[0-9a-f]+$", group.get("head_ref") or "")
                return InQueue(group["head_sha"], group["base_sha"], int(queued[1]) if queued else None)
            case "push":
                branch = runner.branch or str(runner.event.get("ref") or "").removeprefix("refs/heads/")
                return OnBranch(branch) if inputs.watches(branch, default_branch) else _unwatched(branch)
            case "schedule" | "workflow_dispatch" | "repository_dispatch":
                return OnBranch(runner.branch or default_branch)
    except (KeyError, TypeError, AttributeError) as missing:
        cause = f"The event is not a whole `{runner.event_name}` payload: {missing}."
        raise FirstbadError(cause, "Check GITHUB_EVENT_PATH.") from None
    return Nothing(f"`{runner.event_name}` starts no search.")


def _unwatched(branch: str) -> Nothing:
    return Nothing(f"`{branch}` is not one of `branches`.")


def _run_ended(runner: Runner, inputs: Inputs, default_branch: str) -> Trigger:
    run = Run.read(
        {"path": (runner.event.get("workflow") or {}).get("path"), **runner.event["workflow_run"]},
        runner.home,
    )
    run = replace(run, path=run.path or inputs.workflow)
    if run.conclusion not in (*FAILED, "success"):
        return Nothing(f"The run's conclusion, {run.conclusion or 'none yet'}, says nothing about the code.")
    if run.fork or run.event not in ("push", "schedule"):
        return Nothing("The run is not one of this repository's own pushes or scheduled runs.")
    if not inputs.watches(run.branch, default_branch):
        return _unwatched(run.branch)
    if inputs.workflow not in ("", run.path):
        return Nothing(f"The run is not one of `{inputs.workflow}`.")
    return RunEnded(run)


def _pull(runner: Runner, inputs: Inputs) -> Trigger:
    pull = Pull.read({"number": runner.event.get("number"), **runner.event["pull_request"]}, runner.home)
    if runner.event.get("action") == "labeled":
        label = runner.event["label"]["name"]
        if label.casefold() != inputs.label.casefold():
            return Nothing(f"The label is not `{inputs.label}`.")
        return Labelled(pull, label, login(runner.event, "sender"))
    if runner.event_name == "pull_request":
        return InPull(pull)
    return Nothing("Under `pull_request_target`, only the label starts a search.")


def _comment(runner: Runner) -> Trigger:
    comment, issue = runner.event["comment"], runner.event["issue"]
    body = comment.get("body") or ""
    arguments = find_command(body)
    if (
        runner.event.get("action", "created") != "created"
        or arguments is None
        or body.startswith(MARKER_START)
    ):
        return Nothing("This is no new comment with a `/bisect` command.")
    on_pull, by = issue.get("pull_request") is not None, login(comment) or login(runner.event, "sender")
    return Commented(Post.of_issue(issue), on_pull, comment["id"], arguments, by)
