"""Makes a new repository out of a list of changes."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from firstbad.git.repo import OUR_IDENTITY, Repo


class NewCommit(NamedTuple):
    subject: str
    files: Mapping[str, str]  # The whole new text of each file that changes.
    time: int


def create(folder: Path, commits: Sequence[NewCommit]) -> list[str]:
    """Commit these to `main` in an empty folder. Returns their ids, oldest first."""
    repo = Repo(folder)
    repo.run("init", "--quiet", "--template=", "--initial-branch=main")
    repo.run("fast-import", "--quiet", stdin="".join(map(_command, commits)).encode())
    repo.run("reset", "--quiet", "--hard", "main")
    return repo.text("rev-list", "--reverse", "main").split()


def _command(commit: NewCommit) -> str:
    identity = "{GIT_COMMITTER_NAME} <{GIT_COMMITTER_EMAIL}>".format_map(OUR_IDENTITY)
    files = "".join(f"M 100644 inline {path}\n{_data(text)}" for path, text in commit.files.items())
    return f"commit refs/heads/main\ncommitter {identity} {commit.time} +0000\n{_data(commit.subject)}{files}"


def _data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}\n"
