"""A test that never passed here proves little: our own surroundings may be what fails it."""

import re
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from firstbad.conclusions import Conclusion, Found, NeedsIgnoredFile, NeverPassed
from firstbad.ecosystems.installs import folder_kind
from firstbad.git import history
from firstbad.git.line_changes import LineChange, line_changes
from firstbad.hunt.runs import evidence
from firstbad.hunt.runs.session import Session
from firstbad.hunt.runs.target import Target
from firstbad.model import TestState
from firstbad.text import decode

MAX_AGE_SECONDS = 14 * 24 * 3600
MAX_FILES = 2000
MAX_SETTINGS_BYTES = 1 << 16
_MISSING = re.compile(r"(?i)no such file|not found|ENOENT|cannot (open|find)|KeyError")
_NOT_CODE = (".gitignore", ".md", ".rst")  # To mention a secret or a file there is not to need it.
_CACHE = re.compile(r"cache|\.pyc$")


def doubt(session: Session, target: Target, found: Found) -> Conclusion | None:
    """Why the culprit's tests should name nobody. CI's log, where there is one, has shown them to fail there too."""
    passed = set(evidence.hunted_tests(session.observations, TestState.PASSED))
    never_passed = found.added_in is not None and passed.isdisjoint(found.proof.tests or ())
    if not session.request.hints.log:
        written = cache(partial(_added_text, session, found))
        if refusal := session.executor(target).lacks(written):
            raise refusal
        if path := _ignored_file_in_use(session, found, never_passed, written):
            return NeedsIgnoredFile(found.culprit, path, proof=found.proof)
    if never_passed and target.guessed_good and is_old(landed_at(session, found)):
        return NeverPassed(found.culprit, proof=found.proof)
    return None


def landed_at(session: Session, found: Found) -> int:
    return history.commit_time(session.store, found.merge or found.culprit)


def is_old(date: float) -> bool:
    """Whether a commit that broke CI then would probably have been mended by now."""
    return time.time() - date > MAX_AGE_SECONDS


def _added_text(session: Session, found: Found) -> str:
    changed = [change.path for change in history.changes(session.store, found.parent, found.culprit)]
    code = [path for path in changed if not path.endswith(_NOT_CODE)][:200]
    by_commit = line_changes(session.store, [(found.parent, found.culprit)], code)
    return decode(b"\n".join(by_commit.get(found.culprit, LineChange()).added))


def _ignored_file_in_use(
    session: Session, found: Found, never_passed: bool, written: Callable[[], str]
) -> str | None:
    """One that the user's checkout has, and no scratch tree."""
    root, excerpt = session.repo.root, found.proof.excerpt
    if root is None or session.request.on_runner or not (excerpt or never_passed):
        return None
    laid = session.runner.overlay.paths
    ignored = [path for path in history.ignored_paths(session.repo)[:MAX_FILES] if not _has(laid, path)]
    ignored = [path for path in ignored if not folder_kind(root / path) and not _CACHE.search(path)]
    missing = _MISSING.search(excerpt)
    for path in ignored:
        name = re.escape(Path(path).name)
        # A name with no dot is often a plain word, so it counts only as part of a path, or as what is missing.
        end = r"(?![\w-]|\.\w)" if "." in Path(path).name or missing else r"[/\\]"
        pattern = re.compile(rf"(?<![\w.-]){name}{end}")
        in_error = pattern.search(excerpt) or any(
            re.search(rf"\b{one}\b", excerpt) for one in _variables(root / path)
        )
        in_change = pattern.search(written())
        if (in_change or in_error) if never_passed else (in_change and in_error and missing):
            return path
    return None


def _has(laid: list[str], path: str) -> bool:
    return any(f"{other}/".startswith(f"{path}/") for other in laid)


def _variables(file: Path) -> list[str]:
    """The names that a `.env` file sets. A library loads it, so a test need not mention the file."""
    if not (file.name.startswith(".env") and file.is_file()):
        return []
    with file.open("rb") as stream:
        return re.findall(r"(?m)^(?:export )?(\w{4,})=", decode(stream.read(MAX_SETTINGS_BYTES)))
