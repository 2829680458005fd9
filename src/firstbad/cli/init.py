"""`firstbad init`: reads this repository's workflows, and writes the one that bisects them."""

import argparse
import difflib
import stat
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from firstbad.cli import agents, init_workflow
from firstbad.errors import FirstbadError
from firstbad.folders import write_atomically
from firstbad.git.repo import Repo
from firstbad.replay.discovery import TestJob, test_jobs
from firstbad.report.errors import cli as errors
from firstbad.report.errors.cli import WrongUse
from firstbad.report.messages import cli as messages
from firstbad.report.messages.help import HELP
from firstbad.report.safe import printable
from firstbad.text import decode
from firstbad.workflow.syntax.document import MAX_BYTES
from firstbad.workflow.syntax.model import Workflow, load_workflow, workflow_paths

TARGET = ".github/workflows/bisect.yml"


@dataclass(frozen=True)
class WorkflowWithTests:
    workflow: Workflow
    jobs: Sequence[TestJob]

    @property
    def is_watched(self) -> bool:
        """Whether it can turn a branch red."""
        triggers = self.workflow.triggers
        filters = {name.removesuffix("-ignore") for name in triggers.get("push", ())}
        return "schedule" in triggers or (
            "push" in triggers and ("branches" in filters or "tags" not in filters)
        )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--action", choices=("container", "host"), help=HELP["init --action"])
    parser.add_argument("--force", action="store_true", help=HELP["init --force"])
    parser.add_argument("--dry-run", action="store_true", help=HELP["init --dry-run"])
    parser.add_argument("--agent", metavar="NAME", help=HELP["init --agent"])
    parser.add_argument("--remove", action="store_true", help=HELP["init --remove"])


def main(args: argparse.Namespace) -> int:
    if args.agent is not None:
        if args.action or args.force or args.dry_run:
            raise WrongUse.AGENT_AND_MORE.error()
        return agents.install(Path.cwd(), args.agent, args.remove)
    if args.remove:
        raise errors.remove_without_agent(TARGET)

    root = Repo(Path.cwd()).root
    if root is None:
        raise WrongUse.NO_WORKING_TREE.error()
    tested, bisectors = _survey(root)
    if not tested:
        raise WrongUse.NO_TEST_WORKFLOW.error()
    for each in tested:
        plans = [(job.key, job.plan) for job in each.jobs]
        _say(messages.bisected(each.workflow.name, each.workflow.path, each.is_watched, plans))
    runner, action = _choose(tested, args.action)
    watched = list(dict.fromkeys(each.workflow.name for each in tested if each.is_watched))
    text = init_workflow.render(watched, runner, action)
    if args.dry_run:
        _say(f"\n{text}")
        return 0
    if bisectors and not args.force:
        _say(messages.ALREADY_BISECTS.format(bisectors[0]))
        return 1
    try:
        return _write(root / TARGET, text, args.force)
    except OSError as error:
        raise errors.cannot_write(TARGET, error) from None


def _survey(root: Path) -> tuple[list[WorkflowWithTests], list[str]]:
    """The workflows that test something, and the paths of others than ours that bisect red runs."""
    tested, bisectors = [], []
    files = (path.relative_to(root).as_posix() for path in root.glob(".github/workflows/*") if path.is_file())
    for path in workflow_paths(files):
        try:
            workflow = load_workflow(path, partial(_read, root))
            if "workflow_run" in workflow.triggers and _runs_firstbad(workflow):
                bisectors += [path] if path != TARGET else []
            elif set(workflow.triggers) != {"workflow_call"} and (jobs := test_jobs(workflow)):
                tested.append(WorkflowWithTests(workflow, jobs))
        except FirstbadError as error:
            _say(messages.PASSED_OVER.format(path, error.cause))
    return tested, bisectors


def _read(root: Path, path: str) -> bytes | None:
    try:
        with (root / path).open("rb") as file:
            return file.read(MAX_BYTES + 1)  # Enough for the parser to refuse it.
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None
    except OSError as error:
        raise errors.cannot_read(path, error) from None


def _runs_firstbad(workflow: Workflow) -> bool:
    jobs = workflow.jobs.values()
    used = [job.uses for job in jobs] + [step.uses for job in jobs for step in job.steps]
    return any(name.lower().partition("@")[0].split("/")[1:2] == ["firstbad"] for name in used)


def _choose(tested: Sequence[WorkflowWithTests], wanted: str | None) -> tuple[Sequence[str], str]:
    """The labels of the runner, and the action to run on it."""
    jobs = [job for each in tested if each.is_watched for job in each.jobs]
    jobs = jobs or [job for each in tested for job in each.jobs]
    jobs = [job for job in jobs if job.tests] or jobs
    jobs = [job for job in jobs if job.system == "Linux"] or jobs
    on_host = next((job for job in jobs if job.needs_host), None)
    if wanted == "container" or not (wanted or on_host):
        _say(messages.CHOSE_CONTAINER)
        return ("ubuntu-latest",), init_workflow.CONTAINER_ACTION
    _say(messages.CHOSE_HOST_FOR.format(on_host.key, on_host.needs_host) if on_host else messages.CHOSE_HOST)
    labels = (on_host or jobs[0]).runs_on
    known = labels and not any("${{" in label or not label for label in labels)
    return labels if known else ("ubuntu-latest",), init_workflow.HOST_ACTION


def _write(path: Path, text: str, force: bool) -> int:
    # An editor's or git's change of encoding or line ends is no edit.
    old = decode(path.read_bytes()).replace("\r\n", "\n") if path.exists() else None
    if old == text:
        _say(messages.UP_TO_DATE.format(TARGET))
        return 0
    if path.is_symlink() and not force:
        _say(messages.LINKED.format(TARGET))
        return 1
    if old is not None and not force and not init_workflow.is_unedited(old):
        _say(messages.EDITED.format(TARGET))
        _say("".join(difflib.unified_diff(old.splitlines(True), text.splitlines(True), "yours", "ours")))
        return 1
    write_atomically(path, text.encode(), None if old is None else stat.S_IMODE(path.stat().st_mode))
    _say(messages.WROTE.format(TARGET))
    return 0


def _say(text: str) -> None:
    print(printable(text))
