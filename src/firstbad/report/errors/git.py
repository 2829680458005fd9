"""What can go wrong with a repository. Agent hooks import this: keep it light."""

from pathlib import Path

from firstbad.errors import FirstbadError


class GitError(FirstbadError):
    stderr = ""  # Git's own words.


def failed(command: str, code: int, stderr: str) -> GitError:
    error = GitError(f"git {command} failed: {stderr or f'exit code {code}'}")
    error.stderr = stderr
    return error


def not_found(folder: Path | None) -> GitError:
    """With no folder, git itself is missing."""
    missing = f"The folder {folder}" if folder else "git"
    return GitError(f"{missing} was not found.", "Check that it exists, then run again.")


def cannot_open(folder: Path, stderr: str) -> GitError:
    if "not a git repository" in stderr:
        return GitError(f"{folder} is not in a git repository.", "Run firstbad inside a clone.")
    return GitError(f"git cannot open {folder}: {stderr}")


def not_a_commit(ref: str) -> FirstbadError:
    advice = "Make a commit first." if ref == "HEAD" else "Check the spelling, or fetch it first."
    return FirstbadError(f"`{ref}` is not a commit in this repository.", advice)


def not_a_date(text: str) -> FirstbadError:
    return FirstbadError(f"`{text}` is not a date.", "Write it like 2026-03-01, `last week` or `3 days ago`.")


def too_old_to_merge() -> FirstbadError:
    return FirstbadError("This git cannot merge without a checkout.", "Install git 2.38 or later.")


def cannot_fetch(sha: str) -> FirstbadError:
    return FirstbadError(f"Commit {sha} cannot be fetched.", "It may have been force-pushed away.")


def cannot_clone(problem: str) -> FirstbadError:
    advice = "Add `contents: read` under `permissions:` in the workflow."
    return FirstbadError(f"The repository cannot be cloned: {problem}.", advice)
