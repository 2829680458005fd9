"""Why history is missing."""

NO_REMOTE = "it has no remote"
NO_ORIGIN = "the workspace has no remote named origin"
CLONE_FAILED = "git failed"
FETCH_FAILED = "git fetch failed"


def workspace_history_only(problem: str) -> str:
    return f"Only the workspace's part of the history was searched: {problem}."
