"""What only GitHub knows about a result, and the links that follow from it."""

import os
import re
from dataclasses import dataclass
from urllib.parse import quote

from firstbad.model import Commit, short
from firstbad.report import safe

COMMENT_LIMIT = 65_000  # GitHub refuses more than 65,536 characters; a character is at least a byte.


@dataclass(frozen=True)
class Context:
    repository_url: str = ""
    pull_request: int | None = None  # The culprit's.
    ping: str = ""  # A login to mention, in place of the commit's author.
    run_url: str = ""  # The red run.
    search_url: str = ""  # The run that searched.
    artifact_url: str = ""  # The uploaded result, predicate and logs.
    marker: str = ""  # The whole hidden comment, written as it is.
    lead: str = ""  # A sentence under the headline.
    fixed_by: str = ""  # The commit at which the check passes again.
    explaining: bool = False
    limit: int = COMMENT_LIMIT  # In bytes of UTF-8.
    previous: str = ""  # The comment's old body, for its ticks.
    secrets: tuple[str, ...] = ()

    def sha(self, sha: str) -> str:
        return self.link(safe.code(short(sha)), "commit", sha)

    def commit(self, commit: Commit) -> str:
        if commit.id == "now":
            return "the files as they stand"
        return self.sha(commit.sha) if commit.id is None else f"checkpoint {safe.code(commit.id)}"

    def link(self, label: str, *path: str, anchor: str = "") -> str:
        """Link Markdown to a page of the repository, when there is one."""
        if not self.repository_url:
            return label
        tail = quote(os.fsencode("/".join(path)))
        return link(label, f"{self.repository_url.rstrip('/')}/{tail}{anchor}")

    def author(self, commit: Commit) -> str:
        is_person = re.fullmatch(r"[A-Za-z0-9_-]{1,39}", self.ping)  # An app's login ends in `[bot]`.
        return f"@{self.ping}" if is_person else safe.text(commit.author, 80)


def link(label: str, url: str) -> str:
    if not url.startswith(("https://", "http://")):
        return label
    return f"[{label}]({quote(url, safe=':/%#?=&', errors='replace')})"
