"""The `firstbad` command. A subcommand's code is imported only when it is used: hooks run on every prompt."""

import atexit
import gc
import importlib
import io
import os
import sys
import time

from firstbad import __version__
from firstbad.cli.exit_codes import INTERRUPTED, NO_CULPRIT, WRONG_USE
from firstbad.errors import FirstbadError
from firstbad.report.messages.help import COMMANDS, DESCRIPTION


def main(argv: list[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    if words[:1] == ["hook"]:  # It must exit with 0 even when it is called wrongly.
        gc.disable()  # It ends in a moment, and collecting would take a twentieth of its time.
        from firstbad.cli import hook

        return hook.main(words[1:])

    if argv is None:  # The process is ours. Nearly all that it loads stays to the end, so collect seldom.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        code = _dispatch(words)
        sys.stdout.flush()
    except FirstbadError as error:
        from firstbad.report.safe import log_text

        print(log_text("\n".join((f"firstbad: {error.cause}", *error.next_steps))), file=sys.stderr)
        return WRONG_USE
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # Whoever read our output has gone, as `head` does.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return NO_CULPRIT
    return code


def _dispatch(words: list[str]) -> int:
    import argparse

    started = time.time()
    parser = argparse.ArgumentParser(prog="firstbad", description=DESCRIPTION, allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"firstbad {__version__}")
    commands = parser.add_subparsers(dest="subcommand", metavar="COMMAND", required=True)
    parsers = {
        name: commands.add_parser(name, help=purpose, description=f"{purpose}.", allow_abbrev=False)
        for name, purpose in COMMANDS.items()
    }
    name = words[0] if words else ""
    if name not in COMMANDS or name == "action":
        parser.parse_args(words)
        from firstbad.action.main import main as run_action

        return run_action(started)
    module = importlib.import_module(f"firstbad.cli.{name}")
    module.add_arguments(parsers[name])
    code: int = module.main(parsers[name].parse_args(words[1:], argparse.Namespace(started=started)))
    return code
