"""Keeps runners and build tools from replaying an earlier verdict. Compiler caches stay on."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

SWITCHES = {"TURBO_FORCE": "true", "NX_SKIP_NX_CACHE": "true", "WIREIT_CACHE": "none"}
FLAGS = {
    "GOFLAGS": "-count=1",
    "GRADLE_OPTS": "-Dorg.gradle.caching=false",
    "MAVEN_OPTS": "-Dmaven.build.cache.enabled=false",
}


def without_caches(env: Mapping[str, str]) -> dict[str, str]:
    fresh = {**env, **SWITCHES, "GOFLAGS": env.get("GOFLAGS") or _saved_go_flags(env)}
    for name, flag in FLAGS.items():
        fresh[name] = f"{fresh.get(name, '')} {flag}".strip()
    return fresh


def _saved_go_flags(env: Mapping[str, str]) -> str:
    """What `go env -w` stored, which setting the variable would hide."""
    home = Path(env.get("HOME", ""))
    settings = env.get("APPDATA") if os.name == "nt" else env.get("XDG_CONFIG_HOME") or home / ".config"
    if sys.platform == "darwin":
        settings = home / "Library/Application Support"
    file = Path(env.get("GOENV") or Path(settings or "", "go", "env"))
    try:
        lines = file.read_text(errors="replace").splitlines() if file.is_file() else []
    except OSError:
        return ""
    return next((line.removeprefix("GOFLAGS=") for line in lines if line.startswith("GOFLAGS=")), "")
