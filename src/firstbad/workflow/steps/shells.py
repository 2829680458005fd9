"""How a step's script is started, and how values get into it without becoming code."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from firstbad.report.errors.workflows import JobRefusal
from firstbad.workflow.expressions.pending import pending
from firstbad.workflow.expressions.values import MARK, Untrusted

_TEMPLATES = {
    "bash": "bash --noprofile --norc -e -o pipefail {0}",
    "sh": "sh -e {0}",
    "python": "python {0}",
    "pwsh": "pwsh -command \". '{0}'\"",
    "powershell": "powershell -command \". '{0}'\"",
    "cmd": "cmd /D /E:ON /V:OFF /S /C CALL {0}",
}
_SUFFIXES = {"python": ".py", "pwsh": ".ps1", "powershell": ".ps1", "cmd": ".cmd", "bash": ".sh", "sh": ".sh"}
_LAST_EXIT_CODE = "if (Test-Path -LiteralPath variable:\\LASTEXITCODE) { exit $LASTEXITCODE }"
_SPECIAL = re.compile(r"[^A-Za-z0-9_./:@+=,-]")
# Ways in which a script hands text to an interpreter a second time, where a variable does not protect it.
_READS_AGAIN = re.compile(
    r"\b(?:eval|ssh|su|xargs|awk|sed|let|declare|trap|source|watch)\b|\(\(|\[\[.{0,300} -(?:eq|ne|[lg][te]) "
    r"|\b(?:\w*sh|python[\d.]*|node|perl|ruby|php)\b(?: -\S+)*(?: -\w*[cep]\b| *<<| - )"
    r"|\| *\w*sh\b|> *\S+\.sh\b"
)
_LEXEME = re.compile(
    rf"{MARK.pattern}|\\[^\ue000]|<<<|<<-? *(['\"\\]?)(\w+)['\"]?|\$\(|(?<!\S)#|.", re.DOTALL
)


@dataclass(frozen=True)
class Shell:
    words: tuple[str, ...]

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2].lower().removesuffix(".exe")

    @property
    def is_posix(self) -> bool:
        return self.program in ("bash", "sh", "dash", "zsh")

    @property
    def suffix(self) -> str:
        return _SUFFIXES.get(self.program, "")

    def file_text(self, script: str) -> str:
        if self.suffix == ".ps1":
            return f"$ErrorActionPreference = 'stop'\n{script}\n{_LAST_EXIT_CODE}\n"
        return f"@echo off\n{script}\n" if self.suffix == ".cmd" else script.removesuffix("\n") + "\n"

    def argv(self, path: str) -> list[str]:
        return [word.replace("{0}", path) for word in self.words]


def shell_for(name: str, default: str) -> Shell:
    template = _TEMPLATES.get(name.lower(), name) if name else default
    try:
        words = shlex.split(template)
    except ValueError:
        words = []
    if not any("{0}" in word for word in words):
        raise JobRefusal.UNKNOWN_SHELL.error(name=name)
    return Shell(tuple(words))


def default_shell(system: str, has_bash: bool = True) -> str:
    return _TEMPLATES["pwsh"] if system == "Windows" else "bash -e {0}" if has_bash else _TEMPLATES["sh"]


def splice(pieces: Sequence[str], posix: bool) -> tuple[str, dict[str, str]]:
    """A script from its filled pieces, and the variables that carry the event's text into it."""
    by_variable = posix and not _READS_AGAIN.search(" ".join(pieces[::2]))
    carried: dict[str, str] = {}
    marked = []
    for piece in pieces:
        if isinstance(piece, Untrusted) and _SPECIAL.search(piece):
            name = f"FIRSTBAD_TEXT_{len(carried) + 1}"
            carried[name] = piece.replace("\0", "") if by_variable else _SPECIAL.sub("_", piece)
            piece = pending(name) if posix else carried[name]
        marked.append(piece)
    text = "".join(marked)
    return _refer(text, carried) if MARK.search(text) else text, carried


def _refer(script: str, carried: dict[str, str]) -> str:
    """Turns each mark into a reference that the quotes around it let through.

    A wrong guess at the quoting garbles a value, but cannot run it: only its name is in the script.
    """
    quotes = [""]  # One entry for each `$(` that is open.
    waiting: list[tuple[str, bool]] = []  # Here-documents that start at the next line.
    lines = []
    for line in script.splitlines(keepends=True):
        if not waiting:
            lines.append(_refer_in_line(line, quotes, waiting))
            continue
        end, literal = waiting[0]
        if line.strip() == end:
            waiting.pop(0)
        # Nothing expands in a literal here-document, so the value goes in, with only plain characters.
        plain = MARK.sub(lambda mark: _SPECIAL.sub("_", carried.get(mark[1], "")), line)
        lines.append(plain if literal else MARK.sub(r"${\1}", line))
    return "".join(lines)


def _refer_in_line(line: str, quotes: list[str], waiting: list[tuple[str, bool]]) -> str:
    written: list[str] = []
    for lexeme in _LEXEME.finditer(line):
        text, quote = lexeme[0], quotes[-1]
        if lexeme[1]:
            text = f"'\"${{{lexeme[1]}}}\"'" if quote == "'" else f"${{{lexeme[1]}}}"
        elif quote == "'":
            quotes[-1] = "" if text.count("'") % 2 else quote
        elif text == "$(":
            quotes.append("")
        elif text in ("'", '"') and quote in ("", text):
            quotes[-1] = "" if quote else text
        elif not quote and text == ")" and len(quotes) > 1:
            quotes.pop()
        elif not quote and lexeme[3]:
            waiting.append((lexeme[3], bool(lexeme[2])))
        elif not quote and text == "#":
            return "".join(written) + MARK.sub("", line[lexeme.start() :])
        written.append(text)
    return "".join(written)
