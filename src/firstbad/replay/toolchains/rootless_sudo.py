"""The `sudo` of our container: it does as tested code what can be done without root, and marks the rest."""

import os
import shlex
import sysconfig
from pathlib import Path

from firstbad.replay.toolchains.setup_step import LACKED, SetupStep
from firstbad.report.messages.toolchains import LeftOut, ToolNote
from firstbad.workflow.steps.root_commands import DOES_NOTHING, FILE_COMMANDS

# Root runs and loads what is in /usr/local, so tested code gets ~/.local in its place.
_FILES = f"""case $1 in
  {DOES_NOTHING}) exit 0 ;;
  locale-gen) set -- apt-get install locales-all ;;
  {FILE_COMMANDS}) for word; do
    shift
    case $word/ in
      /usr/local/bin/*|/usr/local/lib/*|/usr/local/include/*)
        mkdir -p "$HOME/.local/lib" "$HOME/.local/include"
        word=$HOME/.local${{word#/usr/local}} ;;
    esac
    set -- "$@" "$word"
  done ;;
esac"""
# A build is first installed where it says, which may be a folder of the job's own.
_BUILDS = f"""case "$1:$*" in *make:*install*|ninja:*install*|meson:*install*)
  said=$(env "$@" 2>&1) && {{ printf '%s\\n' "$said"; exit 0; }}
  mark {LeftOut.SYSTEM_INSTALL.name}
  export DESTDIR="$HOME/.destdir"
  if [ ! -e "$DESTDIR" ]; then
    mkdir -p "$DESTDIR/usr" && ln -s "$HOME/.local" "$DESTDIR/usr/local"
    for name in bin include lib share; do
      mkdir -p "$HOME/.local/$name" && ln -s "$HOME/.local/$name" "$DESTDIR/usr/$name"
    done
  fi
  case $1 in make|gmake) set -- "$@" "DESTDIR=$DESTDIR" ;; esac ;;
esac"""
# A package's scripts run as root, so only Debian's are installed. The kernel is the host's.
_RUN_OR_LEAVE_OUT = f"""leave_out() {{ mark "$1"; echo "{ToolNote.SUDO_LEFT_OUT}" >&2; exit 0; }}
case "$*" in
  sysctl\\ *=*|sysctl\\ -p*|sysctl\\ --system) leave_out {LeftOut.KERNEL_SETTING.name} ;;
  a*-repository\\ *universe|a*-repository\\ *multiverse|rm\\ */etc/apt/*|"") exit 0 ;;
  add-apt-repository*|apt-add-repository*) leave_out {LeftOut.APT_SOURCE.name} ;;
  apt-key*) cat > /dev/null; leave_out {LeftOut.APT_SOURCE.name} ;;
esac
env "$@" && exit 0
code=$?
case "$*" in
  apt\\ *|apt-get\\ *) ;;
  */proc/sys/*) leave_out {LeftOut.KERNEL_SETTING.name} ;;
  */etc/apt/*|*/usr/share/keyrings*) leave_out {LeftOut.APT_SOURCE.name} ;;
esac
mark sudo
exit $code"""
_NOTES = {
    LeftOut.KERNEL_SETTING: ToolNote.NO_SYSCTL,
    LeftOut.APT_SOURCE: ToolNote.NO_APT_SOURCE,
    LeftOut.SYSTEM_INSTALL: ToolNote.INSTALLED_AT_HOME,
}


def script(step: SetupStep) -> str:
    """Its arguments are the command, without sudo's own options."""
    mark = f'mark() {{ true > {shlex.quote(str(step.run.state / LACKED))}/"$1"; }}'
    return "\n".join((mark, _FILES, _BUILDS, _RUN_OR_LEAVE_OUT))


def search_paths(step: SetupStep) -> dict[str, str]:
    """With these, compilers and the loader look in ~/.local as they do in /usr/local."""
    top = Path(step.env.get("HOME", step.run.state), ".local")
    libraries = [top / "lib", top / "lib" / (sysconfig.get_config_var("MULTIARCH") or "")]
    paths = {
        "LD_LIBRARY_PATH": libraries,
        "LIBRARY_PATH": libraries,
        "C_INCLUDE_PATH": [top / "include"],
        "CPLUS_INCLUDE_PATH": [top / "include"],
        "PKG_CONFIG_PATH": [folder / "pkgconfig" for folder in (*libraries, top / "share")],
        "CMAKE_PREFIX_PATH": [top],
    }
    return {
        name: os.pathsep.join(filter(None, (step.env.get(name), *map(str, folders))))
        for name, folders in paths.items()
    }


def report_left_out(step: SetupStep) -> list[LeftOut]:
    """What this install has asked of root so far, and went on without."""
    marked = [what for what in LeftOut if os.path.lexists(step.run.state / LACKED / what.name)]
    for what in marked:
        if what not in step.shared.lacking:
            step.go_without(what, _NOTES[what])
    return marked
