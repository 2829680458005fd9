"""Reads commits and their files. Users' text goes through `resolve`; everything else takes full ids."""

import os
import re
import time
from collections.abc import Iterable
from typing import NamedTuple

from firstbad.git.repo import Repo
from firstbad.model import Commit
from firstbad.report.errors import git as errors


class Change(NamedTuple):
    status: str  # A, D, M, R or T.
    path: str
    old_path: str


def find(repo: Repo, ref: str) -> str | None:
    if not ref or ref.startswith(("-", "^")) or "\0" in ref:
        return None
    for spelling in (ref, f"origin/{ref}"):
        reply = repo.call("rev-parse", "--verify", "--quiet", "--end-of-options", f"{spelling}^{{commit}}")
        if reply.code == 0:
            return reply.out.decode().strip()
    return None


def resolve(repo: Repo, ref: str) -> str:
    sha = find(repo, ref)
    if sha is None:
        raise errors.not_a_commit(ref)
    return sha


def describe(repo: Repo, shas: Iterable[str]) -> list[Commit]:
    wanted = list(shas)
    if not wanted:
        return []
    listing = repo.run(
        "log", "--no-walk", "--stdin", "-z", "--encoding=UTF-8", "--format=%H%n%aN%n%s",
        stdin="\n".join(wanted).encode(),
    )  # fmt: skip
    rows = (row.split("\n", 2) for row in listing.decode(errors="replace").split("\0") if row)
    found = {sha: Commit(sha, subject, author) for sha, author, subject in rows}
    return [found[sha] for sha in wanted]


def is_ancestor(repo: Repo, older: str, newer: str) -> bool:
    return repo.call("merge-base", "--is-ancestor", older, newer).code == 0


def merge_bases(repo: Repo, one: str, other: str) -> list[str]:
    return repo.call("merge-base", "--all", one, other).out.decode().split()


def parents_of(repo: Repo, sha: str) -> list[str]:
    return repo.text("rev-parse", f"{sha}^@").split()


def parents_between(repo: Repo, good: str, bad: str) -> dict[str, tuple[str, ...]]:
    """Each commit that bad has and good lacks, with its parents."""
    rows = (line.split() for line in repo.text("rev-list", "--parents", bad, f"^{good}", "--").splitlines())
    return {row[0]: tuple(row[1:]) for row in rows}


def commits_between(repo: Repo, good: str, *tips: str) -> set[str]:
    """What the tips have and good lacks; with no good, all that they have."""
    return set(repo.text("rev-list", *tips, *excluding(good), "--").split())


def first_parent_line(repo: Repo, older: str, newer: str) -> list[str]:
    """Oldest first, without `older`; with no `older`, from the start."""
    return repo.text("rev-list", "--first-parent", "--reverse", newer, *excluding(older), "--").split()


def excluding(sha: str | None) -> list[str]:
    return [f"^{sha}"] if sha else []


def mainline(repo: Repo, tip: str, most: int = -1) -> list[tuple[str, int]]:
    """The first-parent ancestors of a commit, itself first, each with its commit time."""
    rows = repo.text(
        "rev-list", "--first-parent", "--timestamp", f"--max-count={most}", tip, "--"
    ).splitlines()
    return [(sha, int(stamp)) for stamp, sha in map(str.split, rows)]


def commit_time(repo: Repo, sha: str) -> int:
    return mainline(repo, sha, 1)[0][1]


def tagged(repo: Repo) -> set[str]:
    return set(repo.text("for-each-ref", "--format=%(objectname) %(*objectname)", "refs/tags").split())


def read_date(repo: Repo, text: str) -> int:
    stamp = int(repo.text("rev-parse", f"--since={text}").partition("=")[2])
    # Git reads any text that it does not understand as this moment.
    if abs(time.time() - stamp) < 5 and not re.search(r"now|today|second|\d{4}-\d\d-\d\d", text.lower()):
        raise errors.not_a_date(text)
    return stamp


def read_file(repo: Repo, sha: str, path: str) -> bytes | None:
    reply = repo.call("cat-file", "blob", f"{sha}:{path}")
    return None if reply.code else reply.out


def read_blob(repo: Repo, blob: str) -> bytes:
    return repo.run("cat-file", "blob", blob)


def file_size(repo: Repo, sha: str, path: str) -> int | None:
    reply = repo.call("cat-file", "-s", f"{sha}:{path}")
    return None if reply.code else int(reply.out)


def list_files(repo: Repo, sha: str) -> list[str]:
    return repo.paths("ls-tree", "-r", "-z", "--full-tree", "--name-only", sha)


def changes(repo: Repo, old: str, new: str, *, renames: bool = True) -> list[Change]:
    detection = "-M" if renames else "--no-renames"
    fields = iter(repo.paths("diff-tree", "-r", "-z", "--name-status", detection, old, new))
    found = []
    for status in fields:
        old_path = next(fields)
        found.append(Change(status[0], next(fields) if status[0] == "R" else old_path, old_path))
    return found


def files_touched(repo: Repo, good: str, bad: str, paths: Iterable[str] = ()) -> dict[str, list[str]]:
    """What each commit of a range changed against its first parent, among `paths` when given."""
    listing = repo.run(
        "log", "-z", "--format=%x01%H", "--name-only", "--no-renames", "--full-history",
        "--diff-merges=first-parent", bad, f"^{good}", "--", *paths,
        env={"GIT_LITERAL_PATHSPECS": "1"},
    )  # fmt: skip
    touched = {}
    for entry in listing.split(b"\x01")[1:]:
        sha, *names = entry.split(b"\0")
        touched[sha.decode()] = [os.fsdecode(name.removeprefix(b"\n")) for name in names if name.strip()]
    return touched


def any_edits(repo: Repo, good: str, bad: str, paths: Iterable[str]) -> bool:
    """Whether a commit that bad has and good lacks changes one of these. Merges do not count."""
    return bool(repo.text("rev-list", "-1", "--no-merges", "--full-history", bad, f"^{good}", "--", *paths))


def tree_of(repo: Repo, sha: str) -> str:
    return repo.text("rev-parse", f"{sha}^{{tree}}")


def ignored_paths(repo: Repo) -> list[str]:
    """The outermost ignored files and folders of a working tree."""
    ignored = repo.paths("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return [path.rstrip("/") for path in ignored]


def ignored_folders(repo: Repo) -> list[str]:
    """With the links that stand for folders."""
    return [path for path in ignored_paths(repo) if (repo.folder / path).is_dir()]


def writer_of(repo: Repo, sha: str, path: str, line: int) -> str | None:
    """The commit that wrote a line, on any branch. Indenting it does not count."""
    blame = repo.call("blame", "-w", "--incremental", f"-L{line},{line}", sha, "--", path)
    found = re.match(rb"[0-9a-f]{40,64}", blame.out)
    return found[0].decode() if found else None


def last_to_change(repo: Repo, good: str, bad: str, path: str, lines: Iterable[int]) -> set[str]:
    """The commits along bad's first parents, and after good, that last changed these lines of its file."""
    ranges = [f"-L{line},{line}" for line in lines]
    blame = repo.call("blame", "--first-parent", "--incremental", *ranges, f"{good}..{bad}", "--", path)
    found = re.findall(rb"^([0-9a-f]{40,64}) \d+ \d+ \d+$", blame.out, re.MULTILINE)
    return {sha.decode() for sha in found} - {good}


def default_branch(repo: Repo) -> str:
    """That of `origin`, as far as the clone knows it."""
    reply = repo.call("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
    return os.fsdecode(reply.out).strip().removeprefix("refs/remotes/origin/")
