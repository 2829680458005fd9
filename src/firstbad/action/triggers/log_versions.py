"""What a job ran with, read from its whole log."""

import re

from firstbad.github.logs import plain_lines
from firstbad.request import JobVersions

_NUMBER = r"(\d+(?:\.\d+)+[\w.+-]{0,30})"
_TOOLCHAINS = {
    "python": re.compile(rf"Successfully set up CPython \({_NUMBER}\)"),
    "node": re.compile(rf"node: v{_NUMBER}$"),
    "go": re.compile(rf"go version go{_NUMBER} "),
    "java": re.compile(rf"Resolved Java {_NUMBER} from tool-cache"),
    "rust": re.compile(rf"rustc {_NUMBER} \("),
}
_ACTION = re.compile(r"Download action repository '([^' ]+@[^' ]+)' \(SHA:([0-9a-f]{40})\)")
_IMAGE = re.compile(r"^Image: ([\w.-]+)\nVersion: ([\d.]+)$", re.MULTILINE)


def read_versions(log: str, started: float = 0.0) -> JobVersions:
    lines = [line.strip() for line in plain_lines(log)]
    image = _IMAGE.search("\n".join(lines))
    return JobVersions(
        toolchains={
            name: found[1]
            for line in lines
            for name, pattern in _TOOLCHAINS.items()
            if (found := pattern.match(line))
        },
        actions={found[1]: found[2] for line in lines if (found := _ACTION.match(line))},
        runner=" ".join(image.groups()) if image else "",
        started=started,
    )
