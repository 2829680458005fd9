"""The `sudo` commands that work in the container action, where tested code never is root."""

import re

from firstbad.workflow.steps.commands import TIMEOUT

# Each is a pattern both for `re` and for the shell's `case`.
DOES_NOTHING = "swapoff|mandb|ldconfig|update-locale"
FILE_COMMANDS = "mv|cp|install|ln|chmod|mkdir|tar|unzip|tee|touch|curl|wget|rm"

_SUDO = rf"sudo(?: -\w+| \w+=\S*| env| nice| {TIMEOUT})* "
# System packages are installed for it. Making room on the disk is needless there.
_PROVIDED = re.compile(
    rf"{_SUDO}(?:apt(?:-get)?(?: -\S+| \S+=\S+)* (?:install(?!.*\.deb)|update|clean|upgrade)"
    r"|rm -\w*f|pip3? |npm |python3? -m pip|apt(?:-get)?(?: -\S+)* (?:autoremove|autoclean|dist-upgrade))"
    rf"|sudo(?: -[EH])* (?:locale-gen|{DOES_NOTHING})(?!\S)"
)
_HANDLES_FILES = re.compile(rf"sudo(?: -[EH])* (?:{FILE_COMMANDS}) (?!.*-[og] root)")
# These are left out, or install into the home folder. That will often do, and the host is still better.
_NEARLY = re.compile(
    rf"{_SUDO}(?:sysctl|add-apt-repository|apt-add-repository|apt-key|(?:g?make|cmake|ninja|meson) .*install"
    r"|.*(?:/etc/apt/|/usr/share/keyrings|/proc/sys/))"
)
_ROOTS_PATH = re.compile(
    r"""(?:=|-C)["']?/|[ >]["']?/(?!(?:usr/local/(?:bin|lib|include)|tmp|dev/null)(?![\w.-]))"""
)


def may_work_without_root(command: str) -> bool:
    return bool(_NEARLY.match(command))


def works_without_root(command: str) -> bool:
    return bool(
        _PROVIDED.match(command) or (_HANDLES_FILES.match(command) and not _ROOTS_PATH.search(command))
    )
