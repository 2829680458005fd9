"""What `sudo` means to a replayed step: the real thing, a refusal, or system packages only."""

import shlex
import sys

from firstbad.replay.toolchains import apt_client
from firstbad.replay.toolchains.apt_server import AptServer
from firstbad.replay.toolchains.launchers import write_launcher, write_script
from firstbad.replay.toolchains.setup_step import LACKED, Provided, SetupStep
from firstbad.report.messages.toolchains import ToolNote

CHANGES_MACHINE = r"(?:/usr/bin/)?sudo|(?:brew|choco|winget)\s+(?:install|upgrade|reinstall)"
_REFUSE = f'echo "{ToolNote.NO_SUDO}" >&2; exit 1'
_PASS_THROUGH = """while [ $# -gt 0 ]; do
  case $1 in
    -u|-g|--user|--group) shift 2 ;;
    --) shift; break ;;
    -*) shift ;;
    *) break ;;
  esac
done
[ $# -eq 0 ] || env "$@\""""


def provide_sudo(step: SetupStep, allowed: bool) -> Provided:
    user = step.run.user
    if user is None and allowed and step.which("sudo"):
        return Provided()
    folder = step.private_folder("sudo")
    if user is None:
        write_script(folder / "sudo", _PASS_THROUGH if allowed else _REFUSE)
        return Provided((str(folder),))
    mark = shlex.quote(str(step.run.state / LACKED / "sudo"))
    write_script(folder / "sudo", f"{_PASS_THROUGH} || {{ code=$?; true > {mark}; exit $code; }}")
    for name in ("apt", "apt-get"):
        write_launcher(folder / name, *apt_get(step, user))
    return Provided((str(folder),))


def apt_get(step: SetupStep, user: int) -> tuple[str, ...]:
    """The command with which this user, who has no rights, installs system packages."""
    server = step.once("apt", lambda: AptServer(user))
    return sys.executable, "-IS", apt_client.__file__, server.address
