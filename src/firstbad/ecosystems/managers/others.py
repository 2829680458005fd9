"""Package managers of which only the files' names are known. One that gains a reader gets its own file."""

from firstbad.ecosystems.interface import DependencyFile, PackageManager

_NAMES = """
    pixi.toml pixi.lock environment.yml environment.yaml conda-lock.yml deno.json deno.lock
    mix.exs mix.lock pubspec.yaml pubspec.lock packages.lock.json Directory.Packages.props
    Package.swift Package.resolved Podfile Podfile.lock conanfile.txt conanfile.py vcpkg.json flake.lock
"""

MANAGER = PackageManager(
    files=(*map(DependencyFile, _NAMES.split()), DependencyFile("*.csproj", pattern=r"\.[cf]sproj$"))
)
