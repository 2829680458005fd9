"""The shell that runs a command line, and what can be told from a line without running it."""

import os
import re
import shlex
import shutil
from functools import cache
from pathlib import Path, PurePosixPath

from firstbad.report.errors import sandbox as errors

_INTERPRETER = re.compile(r"(ba|da|z)?sh|python[\d.]*|node|ruby|perl|php|source|\.")
_BUILD = re.compile(r"\b(build|make|compile|tsc|cargo|mvn|gradlew?|cp|whl)\b|install( -[^e\s]\S*)* [\"']?\.")


@cache
def posix_shell() -> str:
    """Bash where there is one, since that is what people write. On Windows, the one that comes with git."""
    git = shutil.which("git")
    if os.name == "nt" and git:
        for folder in Path(git).parents:
            if (folder / "bin/bash.exe").is_file():
                return str(folder / "bin/bash.exe")
    found = shutil.which("bash") or shutil.which("sh")
    if found is None:
        raise errors.no_shell()
    return found


def shell_argv(line: str) -> list[str]:
    """Several lines stop at the first that fails, as in a workflow."""
    return [posix_shell(), *(["-e"] if "\n" in line.strip() else []), "-c", line]


def portable_line(line: str) -> str:
    """Shell text that runs the line as `shell_argv` does, on another machine too."""
    shell, *rest = shell_argv(line)
    return shlex.join(["bash" if "bash" in shell else "sh", *rest])


def words_of(line: str) -> list[str]:
    lexer = shlex.shlex(line.replace("\n", " ; "), posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    try:
        return list(lexer)
    except ValueError:
        return line.split()


def scripts_of(line: str) -> list[str]:
    """The relative paths that the line runs as programs, or hands to an interpreter."""
    found = []
    expecting = "program"
    for word in words_of(line):
        if word == "cd":
            break
        if word in (";", "&&", "||", "|", "&", "("):
            expecting = "program"
        elif expecting == "program" and _INTERPRETER.fullmatch(PurePosixPath(word).name or word):
            expecting = "script"
        elif expecting == "script" and word.startswith("-"):
            expecting = "script" if re.fullmatch(r"-[BEISuxOs]+", word) else ""
        elif expecting and not re.match(r"\w+=", word):
            if (expecting == "script" or "/" in word) and not re.search(r"^[/~<]|[$*`]|\.\.", word):
                found.append(str(PurePosixPath(word)))
            expecting = ""
    return found


def builds(text: str) -> bool:
    """Whether it looks as if it turns the commit's own code into something that is kept."""
    return bool(_BUILD.search(text))
