"""A package's document in an npm registry."""

import json
from collections.abc import Collection

from firstbad.ecosystems.indexes.page import Link, PackagePage, time_or_none
from firstbad.ecosystems.indexes.upstream import Upstream
from firstbad.ecosystems.parsing import table
from firstbad.packages import is_prerelease, version_order

# What installers read. The rest, such as every version's README, can run to many megabytes.
_FIELDS = frozenset(
    (
        *("name", "version", "dist", "bin", "directories", "engines", "os", "cpu", "libc", "deprecated"),
        *("dependencies", "optionalDependencies", "peerDependencies", "peerDependenciesMeta"),
        *("bundleDependencies", "bundledDependencies", "dependenciesMeta", "acceptDependencies"),
        *("hasInstallScript", "_hasShrinkwrap", "scripts", "_npmUser"),
    )
)


class Packument(PackagePage):
    def __init__(self, upstream: Upstream, name: str) -> None:
        # Only the full document has the dates.
        data = json.loads(upstream.read(name.replace("/", "%2f"), "application/json")[0])
        self._name, self._tags, self._times = name, table(data, "dist-tags"), table(data, "time")
        self._manifests = {
            version: json.dumps({key: value for key, value in table(manifest).items() if key in _FIELDS})
            for version, manifest in table(data, "versions").items()
        }
        super().__init__({version: time_or_none(self._times.get(version)) for version in self._manifests})

    def render(self, hidden: Collection[str], accept: str, link: Link) -> tuple[str, bytes]:
        versions = {each: json.loads(text) for each, text in self._manifests.items() if each not in hidden}
        for version, manifest in versions.items():
            if tarball := table(manifest, "dist").get("tarball"):
                manifest["dist"]["tarball"] = link(tarball, version)
        tags = {tag: version for tag, version in self._tags.items() if version in versions}
        if versions and "latest" not in tags:
            today = version_order(str(self._tags.get("latest", "")))
            tags["latest"] = max(
                versions,
                key=lambda each: (not is_prerelease(each), version_order(each) <= today, version_order(each)),
            )
        # Hidden releases keep their dates: pnpm 11 rejects a lock file that names one whose age it cannot tell.
        page = {"name": self._name, "dist-tags": tags, "versions": versions, "time": self._times}
        return "application/json", json.dumps(page).encode()
