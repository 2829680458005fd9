"""A job's own copies of the actions that were fetched. No run finds what an earlier one did to them."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from firstbad.folders import remove
from firstbad.sandbox.interfaces import Run
from firstbad.workflow.syntax.remote import RemoteFiles

Stamp = tuple[int, int, int]


class ActionCopies:
    def __init__(self, run: Run, parent: Path) -> None:
        self._run = run
        self._parent = parent
        self._folders: dict[RemoteFiles, Path] = {}
        self._stamps: dict[Path, Stamp] = {}

    def folder(self, source: RemoteFiles) -> Path:
        if source not in self._folders:
            folder = self._folders[source] = Path(tempfile.mkdtemp(prefix="action-", dir=self._parent))
            self._complete(folder, source)
        return self._folders[source]

    def remember(self) -> None:
        """Call this when the install ends. What an action did to its own folder until then is part of it."""
        self._stamps = {path: stamp for folder in self._folders.values() for path, stamp in _walk(folder)}

    def restored(self, run: Run) -> "ActionCopies":
        """For a test, in this or a later run. The copies that only it needs go with that run."""
        for source, folder in self._folders.items():
            found = dict(_walk(folder))
            if found != {path: stamp for path, stamp in self._stamps.items() if path.is_relative_to(folder)}:
                for path, stamp in found.items():
                    # What the action itself built there is part of the install, and could not be made again.
                    was_built = path.relative_to(folder).as_posix() not in source.files
                    before = self._stamps.get(path)
                    if stamp != before and not (was_built and before and before[0] == stamp[0]):
                        remove(path)
                self._complete(folder, source)
                self.remember()
        copies = ActionCopies(run, run.temp)
        copies._folders = dict(self._folders)
        return copies

    def _complete(self, folder: Path, source: RemoteFiles) -> None:
        """Writes the files that are missing. Links come last, so that nothing is written through one."""
        folder.mkdir(exist_ok=True)
        for name, (mode, content) in sorted(source.files.items(), key=lambda item: not item[1][0]):
            path = folder / name
            if os.path.lexists(path) or not path.parent.resolve().is_relative_to(folder.resolve()):
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            if mode or os.name == "nt":
                with path.open("xb") as file:
                    file.write(content)
                path.chmod(mode or 0o644)
            else:
                path.symlink_to(os.fsdecode(content))
        folder.chmod(0o755)
        self._run.share(folder)


def _walk(path: Path) -> Iterator[tuple[Path, Stamp]]:
    """Links are not followed. A file's change time is the one that its owner cannot set."""
    try:
        info = path.lstat()
        is_folder = path.is_dir() and not path.is_symlink()
        yield path, (info.st_mode, 0, 0) if is_folder else (info.st_mode, info.st_size, info.st_ctime_ns)
        for child in path.iterdir() if is_folder else ():
            yield from _walk(child)
    except OSError:
        return
