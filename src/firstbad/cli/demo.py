"""`firstbad demo`: the real replay and search, on a repository made for the purpose."""

import argparse
import contextlib
import re
import sys
import tempfile
import threading
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from firstbad.cli import demo_project, demo_release, exit_codes
from firstbad.cli.live import watching
from firstbad.hunt.engine import hunt
from firstbad.hunt.signals import stopping_on_signals
from firstbad.model import short
from firstbad.report import markdown
from firstbad.report.errors import cli as errors
from firstbad.report.messages import cli as messages
from firstbad.report.messages import drift
from firstbad.report.messages.help import HELP
from firstbad.request import Options, Request, WorkflowCheck
from firstbad.workflow.jobs.runners import this_system

_RUNNERS = {"Windows": "windows-latest", "macOS": "macos-latest"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--keep", metavar="DIR", type=Path, help=HELP["demo --keep"])


def main(args: argparse.Namespace) -> int:
    stop = threading.Event()
    with stopping_on_signals(stop), _folder(args.keep) as folder:
        project = demo_project.build(folder, _RUNNERS.get(this_system(), "ubuntu-latest"))
        good = project.commits[0]
        print(messages.demo_start(len(project.commits), good), flush=True)
        with watching(sys.stderr) as listener:
            request = Request(folder, WorkflowCheck(demo_project.WORKFLOW), Options(good=good))
            result = hunt(request, listener, stop)
    if stop.is_set():
        return exit_codes.INTERRUPTED

    print(messages.DEMO_COMMENT)
    if result.predicate and not args.keep:  # Its folder is gone.
        result = replace(result, predicate=Path(result.predicate).name)
    _show(markdown.render(result))
    if result.culprit is None or result.culprit.sha != project.culprit:
        print(messages.DEMO_MISSED.format(short(project.culprit)), file=sys.stderr)
        return exit_codes.NO_CULPRIT
    print(drift.DEMO_START, flush=True)
    with stopping_on_signals(stop), watching(sys.stderr) as listener:
        second = demo_release.search(listener, stop)
    if stop.is_set():
        return exit_codes.INTERRUPTED
    print(drift.demo_answer(second))
    if demo_release.PLANTED not in second.drift:
        print(messages.DEMO_MISSED.format(demo_release.PLANTED.name), file=sys.stderr)
        return exit_codes.NO_CULPRIT
    print(
        messages.demo_end(
            len(result.steps) + len(second.steps),
            result.seconds + second.seconds,
            folder if args.keep else None,
        )
    )
    return exit_codes.FOUND


@contextlib.contextmanager
def _folder(keep: Path | None) -> Iterator[Path]:
    if keep is None:
        with tempfile.TemporaryDirectory(prefix="firstbad-demo-") as scratch:
            yield Path(scratch)
        return
    try:
        keep.mkdir(parents=True, exist_ok=True)
        if any(keep.iterdir()):
            raise errors.not_empty(keep)
    except OSError as error:
        raise errors.cannot_make(keep, error) from None
    yield keep.resolve()


def _show(comment: str) -> None:
    if not sys.stdout.isatty():
        print(comment.rstrip())
        return
    from rich.console import Console
    from rich.markdown import Markdown
    from rich.panel import Panel

    folded = re.sub(r"<details>\s*<summary>(.*?)</summary>.*?</details>", r"▸ \1", comment, flags=re.DOTALL)
    console = Console()
    console.print(Panel(Markdown(folded), width=min(console.width, 100), border_style="dim"))
