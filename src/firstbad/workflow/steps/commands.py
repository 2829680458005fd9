"""Splits a step's script into simple commands. It reads as much of the shell as it takes to tell what is called."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

_LONGEST = 2000  # Characters of one command that are looked at.
_MAX_DEPTH = 3  # Of `sh -c` and `$(...)`.
_EXPRESSION = re.compile(r"\$\{\{.{0,300}?\}\}", re.DOTALL)
_HERE_DOCUMENT = re.compile(r"(?<!<)<<-? ?['\"\\]?([A-Za-z_]\w*)")
_READS_SCRIPT = re.compile(r"(?:^|[\s|])(?:ba|z)?sh\b(?! +[\w./]+)")
_SUBSTITUTION = re.compile(r"[$<]\((?!\()([^()]{0,2000})\)")
_TOKEN = re.compile(
    r"""'[^']*'|"(?:[^"\\]|\\.){0,2000}"|\\.|(?P<comment>(?<!\S)#[^\n]*)|(?P<end>\n|&&|\|\||[;|]|(?<=\s)&(?=\s))""",
    re.DOTALL,
)
_INLINE_SCRIPT = re.compile(r"""(?:\b(?:ba|z)?sh(?: -\w+)* -\w*c|^eval) (?:"([^"]*)"|'([^']*)')""")
_SHELL_WORDS = (
    r"[A-Za-z_]\w*\+?=\(.*",  # An array.
    r"[A-Za-z_]\w*=(?:\"[^\"]*\"|'[^']*'|\S*)",
    r"then|do|else|if|elif|while|until|!|time|exec|nohup|env|timeout(?: -\S+)* \S+|[^\s()]+\)",
)
_LAUNCHERS = (
    r"sudo|xargs|npx|bunx|uvx|xvfb-run|python[\d.]*|py|bash|sh|source|\.",
    r"(?:uv|poetry|pipenv|pipx|coverage|conda|micromamba) run|(?:pnpm|npm|yarn|bundle) (?:exec|dlx)",
    r"--(?:python|group|extra|with|package|project|source|name|from) \S+|-[WnI] \S+|-\S+",
)
_BEFORE_PROGRAM = re.compile(f"(?:(?:{'|'.join(_SHELL_WORDS)}) )*")
_BEFORE_WORK = re.compile(f"(?:(?:{'|'.join((*_SHELL_WORDS, *_LAUNCHERS))}) )*")


@lru_cache(maxsize=1024)
def commands(script: str) -> Sequence[str]:
    """Each simple command, from the name of the program that does the work: `pytest` in `uv run pytest`."""
    parts = (command.partition(" ") for command in commands_with_paths(script))
    return [f"{name} {rest}".strip() for path, _, rest in parts if (name := path.rpartition("/")[2])]


def commands_with_paths(script: str) -> list[str]:
    """The same, with each program as it is written."""
    return _after(_BEFORE_WORK, script)


def started_commands(script: str) -> list[str]:
    """Each simple command, from the program that the shell starts: `uv` in `uv run pytest`."""
    return _after(_BEFORE_PROGRAM, script)


def _after(prefix: re.Pattern[str], script: str) -> list[str]:
    parts = (prefix.sub("", f"{command} ", count=1).partition(" ") for command in _simple_commands(script))
    return [f"{name} {rest}".strip() for program, _, rest in parts if (name := program.strip("\"'"))]


@lru_cache(maxsize=1024)
def _simple_commands(script: str) -> tuple[str, ...]:
    text = _EXPRESSION.sub("X", script).replace("\r\n", "\n").replace("\\\n", " ")
    return tuple(_split("\n".join(_without_here_documents(text)), _MAX_DEPTH))


def _without_here_documents(text: str) -> Iterator[str]:
    end = None
    for line in text.split("\n"):
        if end:
            end = None if line.strip() == end else end
        elif not line.lstrip().startswith("#"):
            yield line
            found = _HERE_DOCUMENT.search(line)
            end = found[1] if found and not _READS_SCRIPT.search(line) else None


def _split(text: str, depth: int) -> Iterator[str]:
    nested = _SUBSTITUTION.findall(text)
    text, start, parts = _SUBSTITUTION.sub("$X", text), 0, []
    for token in _TOKEN.finditer(text):
        if token.lastgroup:
            parts.append(text[start : token.start()])
            start = token.end()
    for part in (*parts, text[start:]):
        if command := " ".join(part.strip(" \t(){}")[:_LONGEST].split()):
            yield command
            nested += ["".join(found) for found in _INLINE_SCRIPT.findall(command)]
    for inner in nested if depth else ():
        yield from _split(inner, depth - 1)
