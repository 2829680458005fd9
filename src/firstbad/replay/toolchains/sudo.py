"""What `sudo` means to a replayed step: the real thing, a refusal, or system packages only."""

import sys

from firstbad.replay.toolchains import apt_client
from firstbad.replay.toolchains.apt_server import AptServer
from firstbad.replay.toolchains.launchers import write_launcher, write_script
from firstbad.replay.toolchains.setup_step import Provided, SetupStep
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
[ $# -eq 0 ] || exec env "$@\""""


def provide_sudo(step: SetupStep, allowed: bool) -> Provided:
    user = step.run.user
    if user is None and allowed and step.which("sudo"):
        return Provided()
    folder = step.private_folder("sudo")
    write_script(folder / "sudo", _PASS_THROUGH if allowed or user is not None else _REFUSE)
    if user is not None:
        server = step.once("apt", lambda: AptServer(user))
        for name in ("apt", "apt-get"):
            write_launcher(folder / name, sys.executable, "-IS", apt_client.__file__, server.address)
    return Provided((str(folder),))
