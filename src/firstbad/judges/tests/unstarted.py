"""Interpreters and task runners report a script that is not there with an ordinary failing exit code."""

import re
from collections.abc import Sequence

_LAST_WORDS = re.compile(
    r"\S*python[\d.]*(\.exe)?: (can't open file .*No such file.*|No module named .*)"
    r"|\S*sh: (\d+: |line \d+: )?(cannot open \S+: No such file|cd: .*(No such file or directory|can't cd to .*))"
    r"|\S*sh: (\d+: |line \d+: )?\S+: (command )?not found"
    r"|(ba)?sh: \S+: No such file or directory"
    r"|g?make(\[\d+\])?: (\S+: No such file or directory"
    r"|\*\*\* (No rule to make target [^ ]+|No targets specified and no makefile found\.)  Stop\.)"
)
_MAKE_PASSES_IT_ON = re.compile(r"g?make(\[\d+\])?: (\*\*\* \[.*\] Error \d+|Leaving directory .*)")
_NPM = re.compile(r"npm (error|ERR!) (Missing script: .*)")
_NODE = re.compile(r"Error: (Cannot find module .*)")


def nothing_started(lines: Sequence[str]) -> str:
    """The complaint, when the output ends on a missing script, target or folder. Otherwise empty."""
    last = [line for line in lines[-30:] if line.strip() and not _MAKE_PASSES_IT_ON.fullmatch(line)]
    said = last[-1] if last and _LAST_WORDS.fullmatch(last[-1]) else ""
    is_entry_point = any(line.strip() == "requireStack: []" for line in last)
    for line in last:
        if npm := _NPM.fullmatch(line):
            said = npm[2]
        elif is_entry_point and (node := _NODE.fullmatch(line)):
            said = node[1]
    return said[:200].rstrip(".")
