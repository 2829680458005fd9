"""Who imports whom, read from a commit's files without running them."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import NamedTuple, Protocol

from firstbad.ecosystems.parsing import text_of
from firstbad.explain.files import FileRole, is_test, is_vendored, role
from firstbad.explain.languages.go import Go
from firstbad.explain.languages.javascript import JavaScript
from firstbad.explain.languages.python import Python, loaded_with
from firstbad.explain.languages.rust import Rust
from firstbad.git.inspection import Tree
from firstbad.git.repo import Repo

LANGUAGES = (Python, JavaScript, Go, Rust)
SUFFIXES = tuple(suffix for language in LANGUAGES for suffix in language.suffixes)
ASSETS = (".json", ".css", ".scss", ".less")  # JavaScript imports these too.
MOST_FILES = 20_000  # Of the changed languages. Past that, only those nearest to the change are read.


class ImportReader(Protocol):
    def imports(self, path: str, text: str) -> Iterator[str | None]:
        """The repository files that this one names; None for a name from elsewhere."""


class ImportChain(NamedTuple):
    distance: int
    through: str  # The next file on the way.
    origin: str


class Imports:
    """The import graph of one commit, read as far as it is asked about."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._languages: dict[Callable[[Tree], ImportReader], ImportReader] = {}

    def of(self, paths: Iterable[str]) -> Iterator[tuple[str, set[str]]]:
        for path, content in self.tree.read(path for path in paths if path.endswith(SUFFIXES)):
            named = self._language(path).imports(path, text_of(content))
            yield path, {target for target in named if target is not None and target in self.tree.files}

    def importers(self, changed: Collection[str]) -> dict[str, list[str]]:
        """Each file's direct importers, among all files in the languages of the changed ones."""
        suffixes = tuple(
            suffix
            for language in LANGUAGES
            if any(path.endswith(language.suffixes) for path in changed)
            or (language is JavaScript and any(map(is_asset, changed)))
            for suffix in language.suffixes
        )
        paths = [path for path in self.tree.files if path.endswith(suffixes) and not is_vendored(path)]
        tops = {path.partition("/")[0] for path in changed}
        paths.sort(key=lambda path: path.partition("/")[0] not in tops)
        # Following every package's `__init__.py` would make each file an importer of all the others.
        unnamed = {path for path in changed if path.endswith(("__init__.py", "conftest.py"))}
        found: dict[str, list[str]] = {}
        for path, targets in self.of(paths[:MOST_FILES]):
            implied = unnamed.intersection(self._implied(path, targets)) if unnamed else set()
            for target in targets | implied:
                found.setdefault(target, []).append(path)
        return found

    def _implied(self, path: str, targets: Iterable[str]) -> set[str]:
        """The packages that a file enters from outside; for a test, those around it too."""
        entered = {package for target in targets for package in loaded_with(target, self.tree.files)}
        around = loaded_with(path, self.tree.files)
        return entered.union(around) if is_test(path) else entered.difference(around)

    def _language(self, path: str) -> ImportReader:
        kind = next(language for language in LANGUAGES if path.endswith(language.suffixes))
        if kind not in self._languages:
            self._languages[kind] = kind(self.tree)
        return self._languages[kind]


def is_asset(path: str) -> bool:
    return path.endswith(ASSETS) and role(path) is not FileRole.DEPENDENCY


def imported_by(repo: Repo, sha: str, paths: Iterable[str]) -> dict[str, int]:
    """The files that these import, transitively, with their distance. They are at 0 themselves."""
    imports = Imports(Tree(repo, sha))
    files = imports.tree.files
    distances = {path: 0 for path in paths if path in files}
    frontier, distance = list(distances), 0
    while frontier:
        distance += 1
        reached = (targets.union(loaded_with(path, files)) for path, targets in imports.of(frontier))
        frontier = sorted(set().union(*reached) - distances.keys())
        distances |= dict.fromkeys(frontier, distance)
    return distances


def reachable(edges: Mapping[str, Collection[str]], starts: Iterable[str]) -> dict[str, ImportChain]:
    """All that the edges lead to, nearest first."""
    reached = {path: ImportChain(0, path, path) for path in starts}
    queue = list(reached)
    for path in queue:
        distance, _, origin = reached[path]
        for neighbour in edges.get(path, ()):
            if neighbour not in reached:
                reached[neighbour] = ImportChain(distance + 1, path, origin)
                queue.append(neighbour)
    return reached
