"""Finds and reads the JUnit XML files that a run wrote in its tree."""

import os
from collections.abc import Iterator
from pathlib import Path

from firstbad.frameworks import junit
from firstbad.frameworks.report import Report

MAX_FILES = 20_000
# Dependencies, and folders into which a build copies the project's own sample files.
_PASSED_OVER = {
    ".git",
    "node_modules",
    "site-packages",
    "__pycache__",
    "classes",
    "test-classes",
    "resources",
}


def read_result_files(tree: Path, since_ns: int) -> tuple[Report, list[str]]:
    """The report, and a sentence for each file that had to be refused."""
    report, refused = Report("junit"), []
    for count, path in enumerate(sorted(_written(tree, since_ns))):
        if count == MAX_FILES:
            refused.append(f"the run wrote more than {MAX_FILES:,} XML files")
            break
        try:
            with path.open("rb") as stream:
                head = stream.read(4096)
                if b"<testsuite" in head.replace(b"\0", b"").lower():
                    junit.read_xml(head + stream.read(junit.MAX_BYTES), report)
        except (OSError, ValueError) as error:
            problem = error if isinstance(error, ValueError) else "could not be read"
            refused.append(f"{path.relative_to(tree).as_posix()} {problem}")
    return report, refused


def _written(tree: Path, since_ns: int) -> Iterator[Path]:
    folders = [str(tree)]
    while folders:
        try:
            for entry in list(os.scandir(folders.pop())):
                if entry.is_dir(follow_symlinks=False):
                    folders.extend(() if entry.name in _PASSED_OVER else (entry.path,))
                elif entry.name[-4:].lower() == ".xml" and entry.is_file(follow_symlinks=False):
                    yield from [Path(entry)] if entry.stat().st_mtime_ns >= since_ns else ()
        except OSError:
            continue
