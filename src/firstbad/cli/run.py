"""`firstbad run`."""

import argparse
import json
import os
import sys
import threading
from dataclasses import replace
from pathlib import Path

from firstbad.cli import exit_codes
from firstbad.cli.live import watching
from firstbad.errors import FirstbadError
from firstbad.git.repo import Repo
from firstbad.hunt.dry_run import plan_lines
from firstbad.hunt.engine import hunt
from firstbad.hunt.signals import stopping_on_signals
from firstbad.model import Status
from firstbad.options import OPTIONS, read_options
from firstbad.report import terminal
from firstbad.report.result_json import to_json
from firstbad.report.safe import log_text
from firstbad.request import CommandCheck, Options, Request, WorkflowCheck
from firstbad.result import Result


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "firstbad run [options] (-- COMMAND... | --workflow FILE | --from-run URL | --manual)"
    parser.epilog = (
        "The check passes with exit code 0, cannot test a commit with 125, and fails with any other."
    )
    check = parser.add_argument_group("what to bisect")
    check.add_argument(
        "command", nargs="*", metavar="COMMAND", help="One word is a shell line; several are a vector."
    )
    check.add_argument("--workflow", metavar="FILE", help="Replay a job of this workflow.")
    check.add_argument("--job", metavar="ID", help="The job to replay.")
    check.add_argument(
        "--matrix", metavar="KEY=VALUE", action="append", default=[], help="The matrix leg to replay."
    )
    check.add_argument("--step", metavar="NAME", help="The step that fails.")
    check.add_argument("--from-run", metavar="URL", help="Bisect this failed GitHub run.")
    check.add_argument(
        "--checkpoints", action="store_true", help="Search checkpoints; the working tree is bad."
    )
    check.add_argument("--manual", action="store_true", help="Judge each candidate yourself.")
    for option in OPTIONS:
        if option.placeholder:
            parser.add_argument(
                f"--{option.name}", metavar=option.placeholder, action="append", help=option.help
            )
        else:
            parser.add_argument(f"--{option.name}", action="append_const", const="true", help=option.help)
    parser.add_argument("--json", action="store_true", help="Print the result alone, as JSON.")


def main(args: argparse.Namespace) -> int:
    request = _request(args)
    if request.options.dry_run:
        if args.checkpoints:
            from firstbad.hunt.turns import turns_request

            request = turns_request(request)
        lines = plan_lines(request)
        print(json.dumps({"plan": lines}, indent=2) if args.json else log_text("\n".join(lines)))
        return 0
    stop = threading.Event()
    result = _search(request, args.checkpoints, stop)
    print(json.dumps(to_json(result), indent=2) if args.json else terminal.render(result))
    if stop.is_set():
        return exit_codes.INTERRUPTED
    return exit_codes.FOUND if result.status is Status.FOUND else exit_codes.NO_CULPRIT


def _search(request: Request, checkpoints: bool, stop: threading.Event) -> Result:
    if request.check == CommandCheck(()):
        from firstbad.cli.manual import run_manual

        return run_manual(request, checkpoints)
    with stopping_on_signals(stop), watching(sys.stderr) as listener:
        if checkpoints:
            from firstbad.hunt.turns import hunt_turns

            return hunt_turns(request, listener, stop)
        return hunt(request, listener, stop)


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
    if args.command and not "".join(args.command).strip():
        raise FirstbadError("The command is empty.", "Put it after `--`, as in `firstbad run -- pytest`.")
    if not (args.command or replays or args.manual or args.checkpoints):
        raise FirstbadError(
            "There is no check to bisect with.",
            "Give a command after `--`, as in `firstbad run -- pytest`, "
            "or use `--workflow`, `--from-run` or `--manual`.",
        )
    if args.from_run and (args.workflow or args.checkpoints):
        raise FirstbadError(
            "`--from-run` says what to replay and where.", "Leave out `--workflow` and `--checkpoints`."
        )
    if args.manual and (args.command or replays):
        raise FirstbadError("`--manual` takes no command or workflow: you judge.", "Keep one of them.")
    if (args.job or args.matrix or args.step) and not replays:
        raise FirstbadError(
            "`--job`, `--matrix` and `--step` choose within a workflow.", "Add `--workflow FILE`."
        )
    if not (args.command or replays) and (options.flaky or options.measures or options.image):
        raise FirstbadError("A number, a picture or a failure rate needs a command.", "Give one after `--`.")


def _matrix(args: argparse.Namespace) -> dict[str, str]:
    for entry in args.matrix:
        if "=" not in entry:
            raise FirstbadError(f"`--matrix` takes KEY=VALUE, not {entry!r}.")
    return {key.strip(): value.strip() for key, _, value in (entry.partition("=") for entry in args.matrix)}


def _workflow_path(given: str, folder: Path) -> str:
    """From the repository's root. A bare file name is looked for among the workflows."""
    root = Repo(folder).root or folder
    bare = len(Path(given).parts) == 1
    for place in (folder / given, root / given):
        if place.is_file() and place.resolve().is_relative_to(root):
            return place.resolve().relative_to(root).as_posix()
    return f".github/workflows/{given}" if bare else os.path.normpath(given).replace(os.sep, "/")
