"""Other people's text stays text: in a comment, a step summary, an output and the runner's log."""

import base64
import re
from collections.abc import Iterable
from urllib.parse import quote

HIDDEN = "***"
SHORTEST_SECRET = 4  # Hiding every `1` or `on` would leave nothing to read.
JOINER = "\u2060"  # Invisible. GitHub finds mentions after it has undone backslashes, but not across this.

# Such as `NODE_ENV=test`: no secret, and hiding it would mangle the test ids in a run's output.
_SETTING = re.compile(
    r"(?i)true|false|none|null|test(s|ing)?|development|production|debug|info|error|localhost"
)
_TOKENS = re.compile(
    r"gh[pousr]_[A-Za-z0-9_.-]{30,}|github_pat_\w{22,}|glpat-[\w-]{20,}|npm_[A-Za-z0-9]{36}"
    r"|pypi-Ag[\w-]{40,}|\b(?:AKIA|ASIA)[A-Z0-9]{16}\b|xox[abeprs]-[\w-]{10,}|AIza[\w-]{35}"
    r"|\bsk-(?:ant-|proj-)[\w-]{20,}|\b[sr]k_live_\w{16,}|(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}"
    r"|-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----"
    # A key may be cut short, or only its first line quoted: what follows it is not swallowed.
    r"(?:[\w\s+/=:,\\-]{0,8000}?-----END [A-Z ]{0,20}PRIVATE KEY-----|(?:(?>(?:\s|\\n)+)[A-Za-z0-9+/=]{20,})*)"
)
_CREDENTIALS = re.compile(
    r"(?i)(://[^\s/:@]{0,200}:(?=[^\s/@]{1,500}@)|authorization: {0,3}(?:bearer|basic|token) {1,3})[^\s@'\"]+"
)
_ANSI = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-~]|[@-_])")
_LINE_ENDS = re.compile(r"\r\n?|[\x0b\x0c\x85\u2028\u2029]")
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f\ufeff"
    r"\U000e0000-\U000e007f]"
)
_SURROGATES = re.compile(r"[\ud800-\udfff]")
_COMMAND = re.compile(r"(?m)^([^\S\n]*):(?=:)")
_MARKER = re.compile(r"(?i)<!(?=--\s*/?firstbad)")
_MARKUP = re.compile(r"[\\`*\[\]~|]|(?<![^\W_])_|_(?![^\W_])")
_REFERENCE = re.compile(r"(?i)@(?=\S)|#(?=\w)|gh-(?=\d)|:(?=//|[\w+-]+:)|www(?=\.)")
_BLOCK_START = re.compile(r"^(\d*)([-=#:]|\+(?!\S)|(?<=\d)[.)](?!\S))")
_CODE_SPAN = re.compile(r"`([^`]+)`")


def redact(text: str, secrets: Iterable[str] = ()) -> str:
    """Hide these values, however they are commonly spelled, and anything shaped like a token."""
    every = {spelling for secret in secrets for spelling in spellings(secret)}
    for spelling in sorted(every, key=lambda spelling: (-len(spelling), spelling)):
        text = text.replace(spelling, HIDDEN)
    return _CREDENTIALS.sub(rf"\1{HIDDEN}", _TOKENS.sub(HIDDEN, text))


def spellings(secret: str) -> list[str]:
    parts = [part.strip() for part in (secret, *secret.splitlines())]
    found = [part for part in parts if len(part) >= SHORTEST_SECRET and not _SETTING.fullmatch(part)]
    if found:
        data = secret.encode(errors="replace")
        found.append(quote(data, safe=""))
        # Inside a longer base64 text, a value starts at one of three offsets, and its edges are blurred.
        for offset, blurred in ((0, 0), (1, 2), (2, 3)):
            encoded = base64.b64encode(b"\0" * offset + data).decode()
            core = encoded[blurred : (offset + len(data)) * 4 // 3]
            found += [core] if len(core) >= 8 else []
    return found


def printable(text: str) -> str:
    """Without colours, control characters, direction overrides and bytes that are not UTF-8."""
    text = _LINE_ENDS.sub("\n", _ANSI.sub("", text))
    return _SURROGATES.sub("\ufffd", _INVISIBLE.sub("", text))


def log_text(text: str) -> str:
    """Printable, and with no workflow command or marker of ours."""
    return _MARKER.sub("<! ", _COMMAND.sub(r"\1: ", printable(text)).replace("##[", "## ["))


def one_line(text: str, width: int = 200) -> str:
    line = log_text(" ".join(printable(text).split()))
    return line if len(line) <= width else f"{line[: width - 1]}…"


def text(words: str, width: int = 200) -> str:
    """Markdown that shows these words on one line, and does nothing else."""
    return _BLOCK_START.sub(r"\1\\\2", _escape(one_line(words, width)))


def _escape(line: str) -> str:
    line = _REFERENCE.sub(rf"\g<0>{JOINER}", line)
    line = _MARKUP.sub(r"\\\g<0>", line).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    # Two dollar signs would enclose a formula; a `#` at the end would close a heading.
    line = line.replace("$", "<span>$</span>") if line.count("$") > 1 else line
    return re.sub(r"(?<= )#(?=#*$)", r"\\#", line)


def code(words: str, width: int = 200) -> str:
    line = one_line(words, width) or " "
    fence = "`" * (_longest_backticks(line) + 1)
    padding = " " if "`" in line else ""
    return f"{fence}{padding}{line}{padding}{fence}"


def cell(markdown: str) -> str:
    """Fit the result of `text`, `code` or `sentence` into a table, where a bar ends even a code span."""
    return re.sub(r"(?<!\\)\|", r"\\|", markdown)


def sentence(words: str, width: int = 1000) -> str:
    """Like `text`, except that what stands between backticks is code."""
    parts = _CODE_SPAN.split(one_line(words, width))
    written = parts[0] and _BLOCK_START.sub(r"\1\\\2", _escape(parts[0]))
    for span, prose in zip(parts[1::2], parts[2::2], strict=True):
        # Two code spans that touch would read as one longer delimiter.
        written += (JOINER if written.endswith("`") else "") + code(span, width) + _escape(prose)
    return written


def block(words: str, language: str = "", lines: int = 60, width: int = 400) -> str:
    """A fenced block of at most so many lines: the head and the tail of a longer text."""
    rows = log_text(words).strip("\n").split("\n")
    if len(rows) > lines:
        head, tail = rows[: lines - lines // 2], rows[len(rows) - lines // 2 :]
        rows = [*head, f"… {len(rows) - lines:,} lines left out …", *tail]
    body = "\n".join(row if len(row) <= width else f"{row[: width - 1]}…" for row in rows)
    fence = "`" * max(3, _longest_backticks(body) + 1)
    return f"{fence}{language}\n{body}\n{fence}"


def _longest_backticks(words: str) -> int:
    return max(map(len, re.findall("`+", words)), default=0)
