"""The programs and modules that an output says are not there."""

import re

_PROGRAM = (
    r"(?<![\w.+-])([\w.+-]+): (?:command )?not found|No such file or directory: '([\w.+-]+)'"
    r"|spawn(?:Sync)? ([\w.+-]+) ENOENT|(?:make(?:\[\d+\])?|env|xargs): \W?([\w.+-]+)\W?: No such file"
    r'|exec: "([\w.+-]+)": executable file|Cannot run program "([\w.+-]+)'
)
_MODULE = r"No module named '([\w.]+)'|Cannot find module '([\w@][\w@/.-]*)'"


def missing_programs(output: str) -> list[str]:
    return ["".join(groups) for groups in re.findall(_PROGRAM, output)]


def missing_programs_and_modules(output: str) -> list[str]:
    return ["".join(groups) for groups in re.findall(f"{_PROGRAM}|{_MODULE}", output)]
