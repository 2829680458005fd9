"""What a job ran with, read from its whole log."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from firstbad.ecosystems import installed
from firstbad.github.logs import plain_lines
from firstbad.request import JobVersions

_MAX_LINE = 400  # The lines that we read are short, and a test may print megabytes on one.
_MAX_VERSIONS = 20
_NUMBER = r"(?P<version>\d{1,4}(?:\.\d{1,4}){1,4}(?!\d)[\w.+-]{0,30})"
_SET_UP = (
    ("python", re.compile(rf"Successfully set ?up CPython \({_NUMBER}\)")),
    ("pypy", re.compile(rf"Successfully set ?up PyPy \S+ with Python \({_NUMBER}\)")),
    ("graalpy", re.compile(rf"Successfully set up GraalPy {_NUMBER}")),
    ("uv", re.compile(rf"Successfully installed uv version {_NUMBER}")),
    ("node", re.compile(rf"node: v{_NUMBER}$")),
    ("node", re.compile(rf"(?:Found in cache @ \S*[/\\]node[/\\]|Acquiring (?=\S+ - .*/node-)){_NUMBER}")),
    ("go", re.compile(rf"go version go{_NUMBER} ")),
    ("java", re.compile(rf"(?:Resolved |Setting |Installing )?Java {_NUMBER} (?:from|as|was|\(not) ")),
    ("ruby", re.compile(r"ruby (?P<version>\d\.\d{1,2}\.\d{1,3})(?:p\d+)? \(\d{4}-")),
    ("php", re.compile(rf"\S+ PHP (?:Found|Installed|Switched to|Updated to) PHP {_NUMBER}")),
    ("rust", re.compile(rf"(?:\S+ (?:unchanged|updated|installed) - )?rustc {_NUMBER} \(")),
)
# Where no step sets Python up, the programs that use it still say which. The first that matches counts.
_IN_USE = (
    re.compile(rf"Using (?:C?Python) {_NUMBER}(?P<system> (?:interpreter|environment) at:? /usr)?"),
    re.compile(rf"platform \w+ -- Python {_NUMBER}(?P<system>), pytest-"),
)
# A step's echo of its input, or what it read in a version file.
_ASKED = re.compile(
    r"(?:(?:[a-z]+-)?version:|toolchain:|Resolved \S+ as|Setup go version spec) v?(\d[\d.]*\d|\d)(?:\.x|t)?$"
)
_STEP_START = "##[group]Run "
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_WORKFLOW = re.compile(
    r"(?m)^Uses: ([^/ ]+/[^/ ]+)/[^@ ]+@(?:refs/(?:heads|tags)/)?(\S+) \(([0-9a-f]{40})\)$"
)
_ACTION = re.compile(r"Download action repository '([^' ]+@[^' ]+)' \(SHA:([0-9a-f]{40})\)")
# Some actions come as a package, and their commit follows a few lines later.
_PACKAGE = re.compile(
    r"^##\[group\]Download immutable action package '([^' ]+@[^' ]+)'\n(?:[^#\n].*\n){0,4}?"
    r"Source commit SHA: ([0-9a-f]{40})",
    re.MULTILINE,
)
_IMAGE = re.compile(r"^Image: ([\w.-]+)\nVersion: ([\d.]+)$", re.MULTILINE)


@dataclass(frozen=True)
class _Logged:
    name: str
    version: str
    by_number: bool


def read_versions(log: str, started: float = 0.0) -> JobVersions:
    whole = plain_lines(log)  # pip names all that it installed on one long line.
    lines = [line.strip() for line in whole if len(line) <= _MAX_LINE and line.strip()]
    text = "\n".join(lines)
    logged = list(_set_up(lines))
    if not any(each.name in ("python", "pypy", "graalpy") for each in logged):
        logged += _python_in_use(lines)
    versions: dict[str, list[str]] = {}
    for each in logged:
        others = [version for version in versions.get(each.name, ()) if version != each.version]
        versions[each.name] = [*others[-_MAX_VERSIONS:], each.version]
    image = _IMAGE.search(text)
    return JobVersions(
        toolchains={name: found[-1] for name, found in versions.items()},
        actions=dict(_ACTION.findall(text) + _PACKAGE.findall(text))
        | {f"{name}@{ref}": commit for name, ref, commit in _WORKFLOW.findall(text)},
        packages={each.name: each.version for each in installed.in_log(_COLOUR.sub("", "\n".join(whole)))},
        runner=" ".join(image.groups()) if image else "",
        started=started,
        earlier_toolchains={name: tuple(found[:-1]) for name, found in versions.items() if found[:-1]},
        by_number=tuple(dict.fromkeys(each.version for each in logged if each.by_number))[:_MAX_VERSIONS],
    )


def _set_up(lines: Sequence[str]) -> Iterator[_Logged]:
    asked: list[str] = []
    for line in (_COLOUR.sub("", line) for line in lines):
        if line.startswith(_STEP_START):
            asked = []
        elif number := _ASKED.match(line):
            asked.append(number[1])
        for name, pattern in _SET_UP:
            if found := pattern.match(line):
                # `3` leaves the series of Python open, while `22` names that of Node.
                series = [text for text in asked if "." in text or name in ("node", "java")]
                named = any(re.match(rf"{re.escape(text)}(?!\d)", found["version"]) for text in series)
                # rustup's line starts with the toolchain's name.
                yield _Logged(name, found["version"], named or line[0].isdigit())


def _python_in_use(lines: Sequence[str]) -> list[_Logged]:
    """uv takes another Python than the system's only when the project asks for it."""
    plain = [_COLOUR.sub("", line) for line in lines if "Python" in line]
    for pattern in _IN_USE:
        if found := next(filter(None, map(pattern.match, plain)), None):
            return [_Logged("python", found["version"], found["system"] is None)]
    return []
