"""Which files hold a piece of text."""

from collections.abc import Sequence

from firstbad.git.repo import Repo


def files_holding(repo: Repo, sha: str, text: str, suffixes: Sequence[str]) -> list[str]:
    reply = repo.call(
        "grep", "-l", "-z", "-I", "-F", "--full-name", "-e", text, sha, "--", *_ending(suffixes)
    )
    names = reply.out.decode(errors="surrogateescape").split("\0")
    return [name.removeprefix(f"{sha}:") for name in names if name]


def files_changing(repo: Repo, old: str, new: str, text: str, suffixes: Sequence[str]) -> list[str]:
    """Files that hold the text a different number of times in the two commits."""
    options = ("-r", "-z", "--name-only", "--no-renames", f"-S{text}")
    return repo.paths("diff-tree", *options, old, new, "--", *_ending(suffixes))


def _ending(suffixes: Sequence[str]) -> list[str]:
    return [f":(top)*{suffix}" for suffix in suffixes]


def matches(repo: Repo, sha: str, pattern: str) -> bool:
    """Whether a text file of the commit matches this extended regular expression, in any letter case."""
    return repo.call("grep", "--quiet", "-I", "-i", "-E", "-e", pattern, sha, "--").code == 0
