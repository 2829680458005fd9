"""Makes a new repository out of a list of changes."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from firstbad.git.repo import OUR_IDENTITY, Repo


class NewCommit(NamedTuple):
    subject: str
    files: Mapping[str, str]  # The whole new text of each file that changes.
    time: int


def create(folder: Path, drafts: Sequence[NewCommit]) -> list[str]:
    """Commit the drafts to `main` in an empty folder. Returns their ids, oldest first."""
    repo = Repo(folder)
    repo.run("init", "--quiet", "--template=", "--initial-branch=main")
    repo.run("fast-import", "--quiet", stdin=b"".join(map(_command, drafts)))
    repo.run("reset", "--quiet", "--hard", "main")
    return repo.text("rev-list", "--reverse", "main").split()


def _command(draft: NewCommit) -> bytes:
    identity = f"{OUR_IDENTITY['GIT_COMMITTER_NAME']} <{OUR_IDENTITY['GIT_COMMITTER_EMAIL']}>"
    parts = [
        f"commit refs/heads/main\ncommitter {identity} {draft.time} +0000\n".encode(),
        _data(draft.subject),
    ]
    for path, text in draft.files.items():
        parts += [f"M 100644 inline {path}\n".encode(), _data(text)]
    return b"".join(parts)


def _data(text: str) -> bytes:
    content = text.encode()
    return b"data %d\n%s\n" % (len(content), content)
