"""What `sudo` means to a replayed step: the real thing, a refusal, or system packages only."""

import re
import sys

from firstbad.replay.toolchains import apt_client
from firstbad.replay.toolchains.apt_server import AptService
from firstbad.replay.toolchains.launchers import write_launcher, write_script
from firstbad.replay.toolchains.setup_step import Provided, Step

_COMMAND_START = r"(?:^|[;&|(`{!]|\b(?:then|do|else|if|elif|while|until|time|xargs|exec)\s)\s*(?:\w+=\S*\s+)*"
_CHANGES_MACHINE = r"(?:/usr/bin/)?sudo|(?:brew|choco|winget)\s+(?:install|upgrade|reinstall)"
_REFUSE = """echo "firstbad: this step runs sudo on your machine. Pass --allow-sudo to let it." >&2
exit 1"""
_PASS_THROUGH = """while [ $# -gt 0 ]; do
  case $1 in
    -u|-g|--user|--group) shift 2 ;;
    --) shift; break ;;
    -*) shift ;;
    *) break ;;
  esac
done
[ $# -eq 0 ] || exec env "$@\""""


def calls(script: str, program: str) -> str | None:
    """The first use, as a command, of a program that matches this pattern."""
    lines = (line.strip() for line in script.splitlines())
    uses = (re.search(rf"{_COMMAND_START}({program})(?![\w.=-])", line) for line in lines if line[:1] != "#")
    return next((use[1] for use in uses if use), None)


def changes_machine(script: str) -> str | None:
    return calls(script, _CHANGES_MACHINE)


def provide_sudo(step: Step, allowed: bool) -> Provided:
    user = step.run.user
    if user is None and allowed and step.which("sudo"):
        return Provided()
    folder = step.folder(step.run.state, "sudo")
    write_script(folder / "sudo", _PASS_THROUGH if allowed or user is not None else _REFUSE)
    if user is not None:
        service = step.search.once("apt", lambda: AptService(user))
        for name in ("apt", "apt-get"):
            write_launcher(folder / name, sys.executable, "-IS", apt_client.__file__, service.address)
    return Provided((str(folder),))
