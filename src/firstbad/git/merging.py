"""Merges that exist only to be tested. No branch, index or file changes."""

from firstbad.git.repo import OUR_IDENTITY, Repo
from firstbad.report.errors import git as errors

_FIXED_DATE = {"GIT_AUTHOR_DATE": "@0 +0000", "GIT_COMMITTER_DATE": "@0 +0000"}  # The same ids on a resume.


def merge_commit(repo: Repo, base: str, head: str) -> str | None:
    """None when the two conflict."""
    reply = repo.call("merge-tree", "--write-tree", "--no-messages", base, head)
    if reply.code == 1:
        return None
    if reply.code:
        raise errors.too_old_to_merge()
    arguments = ("--no-gpg-sign", "-p", base, "-p", head, "-m", f"Merge {head} into {base}")
    return repo.text("commit-tree", *arguments, reply.out.split()[0].decode(), env=OUR_IDENTITY | _FIXED_DATE)
