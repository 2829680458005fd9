"""Which files decide what gets installed, known by their names."""

import re

_NAMES = frozenset(
    """
    pyproject.toml setup.py setup.cfg pipfile pipfile.lock poetry.lock uv.lock pdm.lock pixi.toml pixi.lock
    environment.yml environment.yaml conda-lock.yml
    package.json package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml pnpm-workspace.yaml
    bun.lock bun.lockb deno.json deno.lock .npmrc .yarnrc .yarnrc.yml
    go.mod go.sum go.work go.work.sum cargo.toml cargo.lock
    gemfile gemfile.lock composer.json composer.lock mix.exs mix.lock pubspec.yaml pubspec.lock
    pom.xml build.gradle build.gradle.kts settings.gradle settings.gradle.kts gradle.lockfile
    libs.versions.toml packages.lock.json directory.packages.props package.swift package.resolved
    podfile podfile.lock conanfile.txt conanfile.py vcpkg.json flake.lock
    """.split()  # noqa: SIM905
)
_REQUIREMENTS = re.compile(r"(^|/)([^/]*(requirements|constraints)[^/]*|requirements/[^/]+)\.(txt|in|lock)$")
_PATTERNS = re.compile(r"(^|/)pylock(\.[^/.]+)?\.toml$|\.(gemspec|csproj|fsproj)$")


def is_requirements_file(path: str) -> bool:
    """A list in pip's format."""
    return bool(_REQUIREMENTS.search(path.lower()))


def is_dependency_file(path: str) -> bool:
    lower = path.lower()
    return lower.rpartition("/")[2] in _NAMES or is_requirements_file(lower) or bool(_PATTERNS.search(lower))
