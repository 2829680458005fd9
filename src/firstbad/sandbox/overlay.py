"""Today's copies of files, laid over every commit."""

import hashlib
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from firstbad.folders import give, remove
from firstbad.git import history
from firstbad.git.store import Store
from firstbad.report.errors import sandbox as errors


class Overlay:
    """The copies are taken once, into `folder`, so an edit during the search changes nothing."""

    def __init__(self, given: Sequence[str], here: Path, store: Store, bad: str, folder: Path) -> None:
        self.folder = folder
        self.paths: list[str] = []
        root = store.source.root if store.source else None
        for text in given:
            if not (root and self._take_from_checkout(text, here, root)):
                self._take_from_commit(text, store, bad)

    @property
    def digest(self) -> str:
        """Changes with any path or any content."""
        whole = hashlib.sha256()
        for path in self.paths:
            whole.update(
                os.fsencode(path) + b"\0" + hashlib.sha256((self.folder / path).read_bytes()).digest()
            )
        return whole.hexdigest()

    def texts(self) -> list[str]:
        return [os.fsdecode((self.folder / path).read_bytes()) for path in self.paths]

    def lay(self, tree: Path, user: int | None) -> None:
        for path in self.paths:
            target = tree
            for part in Path(path).parts[:-1]:
                target /= part
                if target.is_symlink() or not target.is_dir():  # A link could lead out of the tree.
                    remove(target)
                    target.mkdir()
                    give(target, user)
            remove(tree / path)
            shutil.copy(self.folder / path, tree / path)
            give(tree / path, user)

    def _take_from_checkout(self, text: str, here: Path, root: Path) -> bool:
        for base in (here.resolve(), root):
            source = Path(os.path.normpath(base / text))
            source = source.parent.resolve() / source.name
            if not source.exists():
                continue
            if not source.is_relative_to(root) or source == root or ".git" in source.relative_to(root).parts:
                raise errors.overlay_outside(text)
            for file in sorted(source.rglob("*")) if source.is_dir() else [source]:
                if file.is_file() and "__pycache__" not in file.parts:
                    shutil.copy(file, self._place(file.relative_to(root).as_posix()))
            return True
        return False

    def _take_from_commit(self, text: str, store: Store, bad: str) -> None:
        """With no working tree, as in the action, today is the bad commit."""
        wanted = os.path.normpath(text).replace(os.sep, "/")
        paths = [path for path in history.list_files(store, bad) if f"{path}/".startswith(f"{wanted}/")]
        if not paths:
            raise errors.overlay_missing(text)
        for path in paths:
            content = history.read_file(store, bad, path) or b""
            place = self._place(path)
            place.write_bytes(content)
            if content.startswith(b"#!"):
                place.chmod(0o755)

    def _place(self, path: str) -> Path:
        if path not in self.paths:  # The predicate would set its own copy aside as the user's.
            self.paths.append(path)
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        return self.folder / path
