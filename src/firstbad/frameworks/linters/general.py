"""`file:line[:column]: message`, from any tool that has no reader of its own."""

import re
from collections.abc import Iterator, Sequence

from firstbad.frameworks.common.linter import POSITION, Diagnostic, Linter, Unreported, matching

_LINE = re.compile(
    rf"(?P<path>[\w./\\@+-]+){POSITION}:? (?:\[?(?i:error)\]?:? )?"
    r"(?:(?P<code>[A-Z]+\d+):? )?(?P<message>\S.*)"
)
# A frame of a traceback, a remark, or what a test says of itself.
_NO_DIAGNOSTIC = re.compile(
    r"in [\w<`'(]\S*$|[\w.]*(Error|Exception|Warning)\b|\*\*\*|\+0x|recipe for|(CHECK|REQUIRE)\w*\("
    r"|(?i:\[?(note|warning|info|debug|hint|help)\b|(\w+: ?)?(fail(ed|ure)?|pass(ed)?|ok|assert\w*)\b)"
    r"|.*\b[Aa]ssertion\b|(In|required from|instantiated from|runtime error)\b"
)
_TEST_FILE = re.compile(r"(?i)(^|[/_.-])(tests?|spec)([/_.-]|$)")
_STOPS = re.compile(r"(?i)syntax|pars(e|ing)|fatal|unexpected (token|end|eof)")


def read(lines: Sequence[str]) -> Iterator[Diagnostic]:
    for at, match in matching(_LINE, lines):
        has_colon = lines[at][match.end("line")] == ":"
        is_logged = _TEST_FILE.search(match["path"]) and not (match["column"] or match["code"])
        is_path = re.search(r"\.[A-Za-z]\w*$|/|file$", match["path"])
        if has_colon and is_path and not is_logged and not _NO_DIAGNOSTIC.match(match["message"]):
            yield Diagnostic.of(at, match)


def checked(run: Unreported) -> bool:
    """An unknown tool may stop at its first complaint. So the file has several, or has yet to change."""
    if not run.others or any(_STOPS.search(one.message) for one in run.others):
        return False
    return run.file_differs or (len(run.others) > 1 and bool(run.in_file))


LINTER = Linter(name="file:line", rank=100, read=read, ids="", checked=checked, guesses=True)
