"""Finds where a script asks git what some commits changed. To ask what the job itself changed is another matter."""

import re
from itertools import takewhile

from firstbad.workflow.steps.commands import without_here_documents
from firstbad.workflow.steps.statements import Kind, statements

_GIT = re.compile(
    r"(?m)(?:^|[;&|({`!]|\b(?:if|elif|then|else|do|while) )[ \t]*+"
    r"(?P<command>git(?: -[Cc] \S+| --[\w-]+){0,8} +(?P<verb>diff(?:-tree|-index)?|show|log)(?!\S)"
    r"(?P<rest>(?:\$\([^()\n]*\)|[^;&|()`\n]){0,500}))"
)
_WORD = re.compile(r"(?:\$\([^()]*\)|\S)+")
_REVISION = re.compile(
    r"(?:origin|upstream|refs)/|(?:HEAD|@|\$\{?\w+\}?)[~^]|@\{|FETCH_HEAD|\$\(git (?!ls-)|[0-9a-f]{40}"
    r"|[\w}]*\.\.\.?(?:HEAD|\$|$)|(?:main|master|develop)(?!\.?[\w/-])|\$\{?\w*(?i:base|before)"
)
_NAMES_FILES = re.compile(r"\$\{?\w*(?i:dir|path|file|folder|name|line|out)")
_ONLY_NAMES = {"--name-only", "--name-status"}
_DOES_MORE = re.compile(r"[<>]|--(?:exit-code|quiet|check|output)\b")


def change_list(script: str) -> str | None:
    """The first command that does."""
    found = _GIT.finditer(without_here_documents(script))
    return next((each["command"].strip() for each in found if _asks(each["verb"], each["rest"])), None)


def without_printed_lists(script: str) -> str:
    """For a step's own script, whose output goes only to the log."""
    if "git " not in script or (parsed := statements(script)) is None:
        return script
    return "\n".join(
        each.text
        for each in parsed
        if not (each.kind is Kind.COMMAND and _GIT.match(each.text)) or _DOES_MORE.search(each.text)
    )


def _asks(verb: str, rest: str) -> bool:
    written = _WORD.findall(re.sub("[\"']", "", rest))
    words = list(takewhile(lambda word: not re.match(r"--$|\d?[<>]|#", word), written))
    if {"--stat", "--no-index"} & set(words):
        return False
    has_names = bool(_ONLY_NAMES & set(words))
    if verb in ("show", "log"):
        return has_names or "--check" in words
    operands = [word for word in words if not (word.startswith("-") or _NAMES_FILES.match(word))]
    return verb == "diff-tree" or any(
        _REVISION.match(word) or (has_names and word.startswith("$")) for word in operands
    )
