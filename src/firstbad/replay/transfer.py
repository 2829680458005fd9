"""Copies files into and out of an artifact.

Run as a script, as the user of the tested code, so that links left by that code lead nowhere new.
It imports nothing but the standard library for that reason.
"""

import glob
import os
import shutil
import sys
from collections.abc import Iterable, Iterator


def matching_files(patterns: Iterable[str], root: str) -> list[str]:
    """A folder stands for all that is in it, and a pattern after `!` takes files out again."""
    found: dict[str, None] = {}
    for pattern in patterns:
        files = _files(os.path.expanduser(pattern.removeprefix("!")), root)
        if pattern.startswith("!"):
            for path in files:
                found.pop(path, None)
        else:
            found.update(dict.fromkeys(files))
    return list(found)


def _files(pattern: str, root: str) -> Iterator[str]:
    for match in sorted(glob.glob(pattern, root_dir=root, recursive=True, include_hidden=True)):
        path = os.path.normpath(os.path.join(root, match))
        if os.path.isfile(path):
            yield path
        for folder, folders, names in os.walk(path):
            folders.sort()
            yield from filter(os.path.isfile, (os.path.join(folder, name) for name in sorted(names)))


def _start_of(pattern: str, root: str) -> str:
    """The folder in which the search for a pattern begins."""
    path = os.path.normpath(os.path.join(root, os.path.expanduser(pattern)))
    while glob.has_magic(os.path.relpath(path, root)) or os.path.isfile(path):
        path = os.path.dirname(path)
    return path


def upload(artifact: str, root: str, hidden: str, *patterns: str) -> None:
    files = matching_files(patterns, root)
    if files:
        top = os.path.commonpath([_start_of(pattern, root) for pattern in patterns if pattern[0] != "!"])
        names = [os.path.relpath(path, top) for path in files]
        _copy(
            (name for name in names if hidden == "true" or f"{os.sep}." not in os.sep + name), top, artifact
        )


def download(artifact: str, destination: str) -> None:
    os.makedirs(destination, exist_ok=True)
    _copy([os.path.relpath(path, artifact) for path in _files(".", artifact)], artifact, destination)


def _copy(names: Iterable[str], source: str, destination: str) -> None:
    for name in names:
        target = os.path.join(destination, name)
        os.makedirs(os.path.dirname(target), exist_ok=True)
        shutil.copyfile(os.path.join(source, name), target)  # Modes are lost, as on GitHub.


if __name__ == "__main__":
    try:
        (upload if sys.argv[1] == "upload" else download)(*sys.argv[2:])
    except OSError as error:
        sys.exit(str(error))
