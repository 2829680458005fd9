"""`firstbad init`: reads this repository's workflows, and writes the one that bisects them."""

import argparse
import difflib
import stat
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from firstbad.cli import agents, init_workflow
from firstbad.cli.init_source import find_source
from firstbad.cli.init_survey import describe, survey
from firstbad.folders import write_atomically
from firstbad.git.repo import Repo
from firstbad.replay.discovery import TestJob
from firstbad.report.errors import cli as errors
from firstbad.report.errors.cli import WrongUse
from firstbad.report.errors.init import no_test_workflow, only_release_workflows
from firstbad.report.messages import init as messages
from firstbad.report.messages.help import HELP
from firstbad.report.messages.init import Left
from firstbad.report.safe import printable
from firstbad.text import decode
from firstbad.workflow.expressions.values import MARK
from firstbad.workflow.jobs.host_needs import Need, runner_need

TARGET = ".github/workflows/bisect.yml"
_USUAL_RUNNER = ("ubuntu-latest",)


@dataclass(frozen=True)
class ActionChoice:
    on_host: bool
    reason: str
    labels: Sequence[str] = _USUAL_RUNNER
    runner: Need | None = None  # How that machine differs from the usual one.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--action", choices=("container", "host"), help=HELP["init --action"])
    parser.add_argument("--uses", metavar="OWNER/REPO[@REF]", help=HELP["init --uses"])
    parser.add_argument("--watch", metavar="FILE", action="append", default=[], help=HELP["init --watch"])
    parser.add_argument("--force", action="store_true", help=HELP["init --force"])
    parser.add_argument("--dry-run", action="store_true", help=HELP["init --dry-run"])
    parser.add_argument("--agent", metavar="NAME", help=HELP["init --agent"])
    parser.add_argument("--remove", action="store_true", help=HELP["init --remove"])


def main(args: argparse.Namespace) -> int:
    if args.agent is not None:
        if args.action or args.force or args.dry_run or args.uses or args.watch:
            raise WrongUse.AGENT_AND_MORE.error()
        return agents.install(Path.cwd(), args.agent, args.remove)
    if args.remove:
        raise errors.remove_without_agent(TARGET)
    repo = Repo(Path.cwd())
    if repo.root is None:
        raise WrongUse.NO_WORKING_TREE.error()
    try:
        return _init(repo, repo.root, args)
    except BrokenPipeError:  # It is our output that cannot be written.
        raise
    except OSError as error:
        raise errors.cannot_write(TARGET, error) from None


def _init(repo: Repo, root: Path, args: argparse.Namespace) -> int:
    target = root / TARGET
    # An editor's or git's change of encoding or line ends is no edit.
    old = decode(target.read_bytes()).replace("\r\n", "\n") if target.exists() else None
    source = find_source(args.uses, init_workflow.action_in(old or ""), repo)
    found = survey(repo, root, source.repository, args.watch, TARGET)
    watched = [each for each in found if not each.left]
    bisected = watched or [each for each in found if each.is_left_as(Left.NO_PUSH, Left.OTHER_BRANCHES)]
    choice = _choose([job for each in bisected for job in each.jobs], args.action)
    for line in describe(found, choice.runner):
        _say(line)
    if not bisected:
        releases = any(each.is_left_as(Left.RELEASES, Left.PUBLISHES) and each.jobs for each in found)
        raise only_release_workflows() if releases else no_test_workflow()
    _say(messages.SEE_PLAN if watched else messages.NOTHING_WATCHED)
    _say(choice.reason)
    action = source.uses("host" if choice.on_host else "")
    _say(source.basis.value.format(uses=action))
    names = list(dict.fromkeys(each.name for each in watched))
    text = init_workflow.render(names, choice.labels, action, source.uses("triage"))
    if args.dry_run:
        _say(f"\n{text}")
        return 0
    if (bisectors := [each.path for each in found if each.is_left_as(Left.BISECTS)]) and not args.force:
        _say(messages.ALREADY_BISECTS.format(bisectors[0]))
        return 1
    return _write(target, old, text, args.force)


def _choose(jobs: Sequence[TestJob], wanted: str | None) -> ActionChoice:
    """One runner serves all searches. It is the usual one if any test job runs there."""
    main_jobs = [job for job in jobs if job.tests] or jobs
    if not main_jobs or any(job.legs_on(None) for job in main_jobs):
        runner, found = None, [each for job in jobs if (each := job.host_need())]
        leg = found[0][0] if found else next((leg for job in main_jobs for leg in job.legs_on(None)), None)
    else:
        leg = main_jobs[0].legs[0]
        runner = runner_need(leg)
        found = [(job.legs[0], runner) for job in jobs if runner and job.legs_on(runner)]
    needs = [(messages.job_title(each.key, each.chain[0].workflow.path), *need) for each, need in found]
    if wanted == "container":
        despite = [messages.container_despite(needs)] if needs else []
        return ActionChoice(False, "\n".join([messages.ASKED_FOR.format(wanted), *despite]))
    if not (wanted or needs):
        return ActionChoice(False, messages.CHOSE_CONTAINER)
    labels = leg.labels if leg else ()
    known = labels and not any("${{" in label or MARK.search(label) or not label for label in labels)
    reason = messages.chose_host(needs) if needs else messages.ASKED_FOR.format(wanted)
    return ActionChoice(True, reason, labels if known else _USUAL_RUNNER, runner)


def _write(path: Path, old: str | None, text: str, force: bool) -> int:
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
