"""Sends a run's installers to the filtering index, and reads what they installed."""

import contextlib
import re
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from firstbad.ecosystems.installed import Distribution
from firstbad.packages import PYPI, AsOf, Package, version_order
from firstbad.sandbox.interfaces import Run

if TYPE_CHECKING:
    from firstbad.ecosystems.indexes.server import FilteringIndex, IndexView

MAX_NEEDED_BY = 3
_OUR_PLUGIN = "firstbad-hook"  # For pytest.
_STEP_SCRIPT = re.compile(r"step(\.\w+)?")
_SCRIPT_FILE = re.compile(r"[\w./-]+\.sh\b")


class Redirection:
    """For one run."""

    def __init__(self, view: "IndexView", paths: Sequence[str]) -> None:
        self.view, self._paths = view, paths

    def applied(
        self, run: Run, argv: Sequence[str], cwd: Path, env: Mapping[str, str]
    ) -> tuple[list[str], dict[str, str]]:
        """Settings are read for each process, since an earlier one may have written them."""
        from firstbad.ecosystems import installers
        from firstbad.ecosystems.installers.settings import InstallerSettings

        private, cache, line = run.state / "as-of", run.cache / "as-of", "\0".join(argv)
        for folder in (private, cache):
            if not folder.exists():
                folder.mkdir(exist_ok=True)
                run.share(folder)
        settings = InstallerSettings(
            self.view, env, cwd, run.tree, self._paths, "", private, cache, user=run.user
        )
        steps = [
            path for path in map(Path, argv) if _STEP_SCRIPT.fullmatch(path.name) and run.temp in path.parents
        ]
        script = "\n".join((line, *map(settings.read, steps)))
        called = (settings.read(name) for name in _SCRIPT_FILE.findall(script) if not name.startswith("/"))
        settings = replace(settings, script="\n".join((script, *called)))
        for path in steps:
            settings.edit(path, lambda text: installers.redirected_text(settings, text), run.temp)
        variables = installers.redirect(settings)
        for path in settings.written:
            run.share(path)
        return installers.redirected_text(settings, line).split("\0"), {**env, **variables}


class DatedInstalls:
    """For one search. The index starts with the first run that needs it."""

    def __init__(self) -> None:
        self.has_read = False
        self._index: FilteringIndex | None = None
        self._listed: dict[tuple[str, tuple[str, ...]], float] = {}
        self._cleanup = contextlib.ExitStack()
        self._lock = threading.Lock()

    def close(self) -> None:
        self._cleanup.close()

    @property
    def refusals(self) -> dict[str, int]:
        views = self._index.views if self._index else ()
        return {host: status for view in views for host, status in view.refused.items()}

    @contextlib.contextmanager
    def redirection(self, as_of: AsOf, paths: Sequence[str]) -> Iterator[Redirection]:
        from firstbad.ecosystems.indexes.server import FilteringIndex  # Most searches never need it.

        with self._lock:
            self._index = self._index or self._cleanup.enter_context(FilteringIndex())
        with self._index.view(as_of) as view:
            yield Redirection(view, paths)

    def packages(
        self, on_disk: Iterable[Distribution], printed: Iterable[Distribution], view: "IndexView | None"
    ) -> tuple[Package, ...]:
        found: dict[tuple[str, str], list[Distribution]] = defaultdict(list)
        needed_by: dict[tuple[str, str], set[str]] = defaultdict(set)
        for each in (each for each in on_disk if each.name != _OUR_PLUGIN):
            found[each.registry, each.name].append(each)
            for name in each.requires:
                needed_by[each.registry, name].add(each.title)
        # An environment outside the run's folders shows only in the log.
        for key, each in {(each.registry, each.name): each for each in printed}.items():
            found.setdefault(key, [each])
        packages, self.has_read = [], True
        for key in sorted({*found, *(view.asked if view else ())}):
            title = next((each.title for each in found[key] if each.title != key[1]), "")
            versions = tuple(sorted({each.version for each in found[key]}, key=version_order))
            package = Package(key[0], key[1], versions, title, tuple(sorted(needed_by[key]))[:MAX_NEEDED_BY])
            packages.append(self._with_releases(package, view) if view and key in view.asked else package)
        return tuple(packages)

    def _with_releases(self, package: Package, view: "IndexView") -> Package:
        pages, limit = view.asked[package.registry, package.name], view.as_of.limit(package.key)
        downloaded = view.downloaded.get(package.name) if package.registry == PYPI else None
        if downloaded and version_order(downloaded) not in map(version_order, package.versions):
            versions = tuple(sorted((*package.versions, downloaded), key=version_order))
            package = replace(package, versions=versions, temporary=True)
        times = [time for page in pages for each in package.versions if (time := page.published(each))]
        upgrades = (each for page in reversed(pages) for each in page.upgrades(limit, package.versions))
        hidden = {each.version: each for each in upgrades}
        # The journal would otherwise hold the same long lists for every run.
        is_new = limit is not None and limit < self._listed.get((package.key, package.versions), limit + 1)
        if is_new and limit is not None:
            self._listed[package.key, package.versions] = limit
        return replace(
            package,
            published=max(times, default=None),
            asked=True,
            undated=not times and any(page.undated for page in pages),
            too_new=limit is not None and min(times, default=limit) > limit,
            hidden=tuple(hidden.values()) if is_new else (),
        )
