"""npm, and the files that JavaScript's package managers share."""

from typing import Any

from firstbad.ecosystems.interface import DependencyFile, InstallFolder, PackageManager, Versions
from firstbad.ecosystems.parsing import json_object, table

_GROUPS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")


def _manifest(text: str) -> Versions:
    data = json_object(text)
    return (pin for group in _GROUPS for pin in table(data, group).items())


def _manifest_dependencies(text: str) -> object:
    return {key: value for key, value in json_object(text).items() if key.lower().endswith("dependencies")}


def _lock(text: str) -> Versions:
    data = json_object(text)
    installed = (item for item in table(data, "packages").items() if "node_modules/" in item[0])
    flat = [(place.rpartition("node_modules/")[2], table(entry).get("version")) for place, entry in installed]
    return flat or _lock_version_1(data)


def _lock_version_1(scope: Any) -> Versions:
    for name, entry in table(scope, "dependencies").items():
        yield name, table(entry).get("version")
        yield from _lock_version_1(entry)


def _lock_dependencies(text: str) -> object:
    data = json_object(text)
    for own in (data, table(data, "packages", "")):
        own.pop("version", None)
    return data


NODE_MODULES = InstallFolder(
    is_at=lambda folder: folder.name == "node_modules",
    manifest="package.json",
    install_line="npm install",
    caches=(".cache", ".vite", ".vite-temp", ".vitest", ".tmp"),
)
MANAGER = PackageManager(
    files=(
        DependencyFile("package.json", _manifest, dependency_part=_manifest_dependencies),
        DependencyFile(
            "package-lock.json",
            _lock,
            is_lock=True,
            install_line="npm ci",
            dependency_part=_lock_dependencies,
        ),
        DependencyFile("npm-shrinkwrap.json", _lock, is_lock=True),
        DependencyFile(".npmrc"),
    ),
    installs="npm (ci|i|install)",
    folder=NODE_MODULES,
    makes_folder=r"npm (ci|i|install)\b",
    pin="npm install --save-exact {name}@{version}",
    rank=1,
)
