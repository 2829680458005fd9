"""`firstbad run`."""

import argparse
import json
import os
import sys
import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from firstbad.cli import exit_codes
from firstbad.cli.live import watching
from firstbad.git.repo import Repo
from firstbad.hunt.dry_run import plan_lines
from firstbad.hunt.engine import hunt
from firstbad.hunt.signals import stopping_on_signals
from firstbad.model import Status
from firstbad.options import OPTIONS, read_options
from firstbad.report import terminal
from firstbad.report.errors.cli import WrongUse, bad_matrix
from firstbad.report.messages.help import HELP, RUN_CHECK_GROUP, RUN_EPILOG, RUN_USAGE
from firstbad.report.result_json import to_json
from firstbad.report.safe import log_text
from firstbad.request import CommandCheck, Options, Request, WorkflowCheck
from firstbad.result import Result
from firstbad.sandbox.scratch_area import deleting_last


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage, parser.epilog = RUN_USAGE, RUN_EPILOG
    check = parser.add_argument_group(RUN_CHECK_GROUP)
    check.add_argument("command", nargs="*", metavar="COMMAND", help=HELP["run COMMAND"])
    check.add_argument("--workflow", metavar="FILE", help=HELP["run --workflow"])
    check.add_argument("--job", metavar="ID", help=HELP["run --job"])
    check.add_argument(
        "--matrix", metavar="KEY=VALUE", action="append", default=[], help=HELP["run --matrix"]
    )
    check.add_argument("--step", metavar="NAME", help=HELP["run --step"])
    check.add_argument("--from-run", metavar="URL", help=HELP["run --from-run"])
    check.add_argument("--checkpoints", action="store_true", help=HELP["run --checkpoints"])
    check.add_argument("--manual", action="store_true", help=HELP["run --manual"])
    for option in OPTIONS:
        if option.placeholder:
            parser.add_argument(
                f"--{option.name}", metavar=option.placeholder, action="append", help=option.help
            )
        else:
            parser.add_argument(f"--{option.name}", action="append_const", const="true", help=option.help)
    parser.add_argument("--json", action="store_true", help=HELP["run --json"])


def main(args: argparse.Namespace) -> int:
    request = replace(_request(args), started=args.started)
    finish = None
    if args.checkpoints:
        from firstbad.hunt.checkpoints import checkpoint_search

        search = checkpoint_search(request)
        request, finish = search.request, search.finish
    if request.options.dry_run:
        lines = plan_lines(request)
        print(json.dumps({"plan": lines}, indent=2) if args.json else log_text("\n".join(lines)))
        return 0
    stop = threading.Event()
    with stopping_on_signals(stop), deleting_last():
        result = _search(request, finish, stop)
        print(json.dumps(to_json(result), indent=2) if args.json else terminal.render(result), flush=True)
    if stop.is_set():
        return exit_codes.INTERRUPTED
    return exit_codes.FOUND if result.status is Status.FOUND else exit_codes.NO_CULPRIT


def _search(request: Request, finish: Callable[[Result], Result] | None, stop: threading.Event) -> Result:
    if request.check == CommandCheck(()):
        from firstbad.cli.manual import run_manual

        return run_manual(request, finish)
    with watching(sys.stderr) as listener:
        return hunt(request, listener, stop, finish)


def _request(args: argparse.Namespace) -> Request:
    options = read_options(
        {option.name: getattr(args, option.name.replace("-", "_")) or () for option in OPTIONS}
    )
    _check_mode(args, options)
    folder = Path.cwd()
    line = CommandCheck(tuple(args.command)).line or None
    if args.from_run:
        from firstbad.cli.from_run import request_from_run

        request = request_from_run(args.from_run, folder, options, line)
        if args.job and isinstance(request.check, WorkflowCheck):
            return replace(
                request, check=replace(request.check, job=args.job, matrix=_matrix(args), step=args.step)
            )
        return request
    if args.workflow:
        path = _workflow_path(args.workflow, folder)
        return Request(folder, WorkflowCheck(path, args.job, _matrix(args), args.step, command=line), options)
    return Request(folder, CommandCheck(tuple(args.command)), options)


def _check_mode(args: argparse.Namespace, options: Options) -> None:
    replays = args.workflow or args.from_run
    faults = {
        WrongUse.EMPTY_COMMAND: args.command and not "".join(args.command).strip(),
        WrongUse.NO_CHECK: not (args.command or replays or args.manual or args.checkpoints),
        WrongUse.FROM_RUN_AND_MORE: args.from_run and (args.workflow or args.checkpoints),
        WrongUse.MANUAL_AND_MORE: args.manual and (args.command or replays),
        WrongUse.JOB_WITHOUT_WORKFLOW: (args.job or args.matrix or args.step) and not replays,
        WrongUse.SKIP_WITHOUT_WORKFLOW: options.skip_step and not replays,
        WrongUse.MODE_WITHOUT_COMMAND: not (args.command or replays)
        and (options.flaky or options.measures or options.image),
    }
    for fault, found in faults.items():
        if found:
            raise fault.error()


def _matrix(args: argparse.Namespace) -> dict[str, str]:
    for entry in args.matrix:
        if "=" not in entry:
            raise bad_matrix(entry)
    return {key.strip(): value.strip() for key, _, value in (entry.partition("=") for entry in args.matrix)}


def _workflow_path(given: str, folder: Path) -> str:
    """From the repository's root. A bare file name is looked for among the workflows."""
    root = Repo(folder).root or folder
    bare = len(Path(given).parts) == 1
    for place in (folder / given, root / given):
        if place.is_file() and place.resolve().is_relative_to(root):
            return place.resolve().relative_to(root).as_posix()
    return f".github/workflows/{given}" if bare else os.path.normpath(given).replace(os.sep, "/")
