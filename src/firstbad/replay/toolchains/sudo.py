"""What `sudo` means to a replayed step: the real thing, a refusal, or what can be done without root."""

import shlex
import sys
from pathlib import Path

from firstbad.replay.toolchains import apt_client, rootless_sudo
from firstbad.replay.toolchains.apt_server import AptServer
from firstbad.replay.toolchains.launchers import write_launcher, write_script
from firstbad.replay.toolchains.setup_step import LACKED, Provided, SetupStep
from firstbad.report.messages.toolchains import ToolNote

CHANGES_MACHINE = r"(?:/usr/bin/)?sudo|(?:brew|choco|winget)\s+(?:install|upgrade|reinstall)"
# A script that only asks whether it has root is ready for a no.
_REFUSE = """echo "{note}" >&2
case $* in "-n true"|-v|-nv|"-n -v"|-l|"-n -l"|--version) ;; *) true > {mark} ;; esac
exit 1"""
_DROP_OPTIONS = """while [ $# -gt 0 ]; do
  case $1 in
    -u|-g|--user|--group) shift 2 ;;
    --) shift; break ;;
    -*) shift ;;
    *) break ;;
  esac
done"""
_RUN = '[ $# -eq 0 ] || env "$@"'
# The job counts on a new machine. What root has made for an earlier commit is as good as made again.
_REPEATABLE = """case "$1 $2" in
  "gpg "*) shift; set -- gpg --yes "$@" ;;
  "ln -s"*|"useradd "*|"groupadd "*)
    made={made}/$(printf '%s\\n' "$@" | cksum | tr ' ' -)
    {sudo} "$@" && true > "$made"
    code=$?
    [ -e "$made" ] || exit $code
    exit 0 ;;
esac
exec {sudo} "$@\""""


def provide_sudo(step: SetupStep, allowed: bool) -> Provided:
    user = step.run.user
    folder = step.private_folder("sudo")
    if user is None and allowed and (real := step.which("sudo")):
        made = step.once("made by root", lambda: step.shared_folder("made-by-root"))
        write_script(folder / "sudo", _REPEATABLE.format(sudo=shlex.quote(real), made=shlex.quote(str(made))))
        return Provided((str(folder),))
    if user is None:
        _mark(step).parent.mkdir(exist_ok=True)
        refuse = _REFUSE.format(note=ToolNote.NO_SUDO, mark=shlex.quote(str(_mark(step))))
        write_script(folder / "sudo", f"{_DROP_OPTIONS}\n{_RUN}" if allowed else refuse)
        return Provided((str(folder),))
    write_script(folder / "sudo", f"{_DROP_OPTIONS}\n{rootless_sudo.script(step)}")
    for name in ("apt", "apt-get"):
        write_launcher(folder / name, *_apt_get(step, user))
    return Provided((str(folder),), rootless_sudo.search_paths(step))


def was_refused(step: SetupStep) -> bool:
    """Whether the step that has just ended called `sudo` on a machine that we may not change."""
    return step.run.user is None and _mark(step).exists()


def _mark(step: SetupStep) -> Path:
    return step.run.state / LACKED / "sudo"


def install_from_debian(step: SetupStep, *packages: str) -> bool:
    """Only in our container, and once. False when that failed, or may not be done here."""
    if (user := step.run.user) is None or step.in_container:
        return False
    install = (*_apt_get(step, user), "install", "--no-install-recommends", *packages)
    return step.once(("debian", *packages), lambda: step.execute(*install).code == 0)


def _apt_get(step: SetupStep, user: int) -> tuple[str, ...]:
    """The command with which this user, who has no rights, installs system packages."""
    server = step.once("apt", lambda: AptServer(user))
    return sys.executable, "-IS", apt_client.__file__, server.address
