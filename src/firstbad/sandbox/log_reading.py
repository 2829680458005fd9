"""Reads a finished run's log back. Its secrets were hidden as it was written."""

import os
import re

from firstbad.text import decode

MOST_BYTES = 500_000
_SCRATCH_TREE = re.compile(
    r"""(?<![^\s"'(=])[^\s"'(=]{0,300}[/\\]firstbad-[\w-]+[/\\]\d+[/\\]work[/\\][^/\\\s]+[/\\]"""
)


def last_output(log: str) -> str:
    """What the run's last command printed, with paths counted from the repository. Empty if the log is gone."""
    try:
        with open(log, "rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - MOST_BYTES))
            text = decode(file.read())
    except (OSError, ValueError):
        return ""
    *earlier, last = re.split(r"(?m)^\$ .*\n", text)
    if earlier:  # The further lines of a script are indented.
        last = re.sub(r"\A(?:  .*\n)+(?=\S)", "", last)
    return _SCRATCH_TREE.sub("", last)
