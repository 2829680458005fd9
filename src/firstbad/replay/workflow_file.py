"""Reads the workflow to replay from a commit, and works out what is known of its run."""

import os
import re
from functools import cache
from typing import Any

from firstbad.git import history
from firstbad.git.repo import Repo
from firstbad.git.store import Store, without_password
from firstbad.report.errors.workflows import no_such_workflow
from firstbad.request import WorkflowCheck
from firstbad.workflow.syntax.document import MAX_BYTES
from firstbad.workflow.syntax.model import Workflow, load_workflow, mapping, workflow_paths
from firstbad.workflow.syntax.remote import Fetch


def read_workflow(repo: Repo, sha: str, path: str, fetch: Fetch) -> Workflow:
    @cache
    def read(name: str) -> bytes | None:
        size = history.file_size(repo, sha, name)
        if size is not None and size > MAX_BYTES:
            return bytes(MAX_BYTES + 1)  # It is refused by its size, unread.
        return None if size is None else history.read_file(repo, sha, name)

    if read(path) is None:
        known = workflow_paths(history.list_files(repo, sha))
        same = [name for name in known if path.lower() in (name.lower(), name.lower().rpartition("/")[2])]
        if not same:
            raise no_such_workflow(sha, path, known)
        path = same[0]
    return load_workflow(path, read, fetch)


def known_context(repo: Repo, check: WorkflowCheck, good: str | None, bad: str) -> dict[str, Any]:
    """The `github` context: what the run itself said, and for the rest what the clone suggests."""
    server = without_password(os.environ.get("GITHUB_SERVER_URL", "")).rstrip("/")
    known = {"repository": _repository_name(repo), "server_url": server, **check.github}
    event = dict(mapping(known.get("event")))
    if known.get("event_name", "push") == "push" and "before" not in event:
        event["before"] = good or history.find(repo, f"{bad}^") or "0" * len(bad)
    if "default_branch" not in mapping(event.get("repository")) and (branch := _default_branch(repo)):
        event["repository"] = {**mapping(event.get("repository")), "default_branch": branch}
    return known | {"event": event}


def _repository_name(repo: Repo) -> str | None:
    origin = repo.origin if isinstance(repo, Store) else repo.config("remote.origin.url")
    found = re.search(r"([\w.-]+/[\w.-]+?)(?:\.git)?/?$", origin or "")
    return found[1] if found else None


def _default_branch(repo: Repo) -> str:
    source = repo.source if isinstance(repo, Store) and repo.source else repo
    return history.default_branch(source)
