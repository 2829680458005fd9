"""Where a clone came from."""

import re
from typing import NamedTuple

from firstbad.git import history
from firstbad.git.repo import Repo

_URL = re.compile(
    r"(?:[\w+]+://)?(?:[^/@\s]*@)?(?:www\.|ssh\.)?(\w[\w.-]+)(?::\d+/|[:/])/?(\w[\w-]*)/([\w.-]+?)(?:\.git)?(?:/.*)?",
    re.ASCII,
)


class HostedRepository(NamedTuple):
    host: str
    owner: str
    name: str


def hosted_repository(url: str) -> HostedRepository | None:
    """None for a folder, and for a URL that names no `OWNER/NAME`."""
    is_remote = re.match(r"(?:git\+)?(?:https?|ssh|git)://|[^/:\\]{2,}:(?!//)", url)
    found = _URL.fullmatch(url.strip()) if is_remote else None
    return HostedRepository(found[1].lower(), found[2], found[3]) if found else None


def origin_of(repo: Repo) -> HostedRepository | None:
    return hosted_repository(repo.config("remote.origin.url") or "")


def default_branch(repo: Repo) -> str | None:
    """The origin's, as far as the clone knows."""
    reply = repo.call("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
    return None if reply.code else reply.out.decode(errors="replace").strip().split("/", 3)[-1]


def last_pushed_commit(repo: Repo) -> str | None:
    """The newest commit of HEAD's line that the origin has. HEAD itself when nothing is known of the origin."""
    head = history.find(repo, "HEAD")
    own = head and repo.text("rev-list", "--first-parent", head, "--not", "--remotes=origin").split()
    return (own and history.find(repo, f"{own[-1]}^")) or head
