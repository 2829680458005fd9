"""The index that an installer uses when no setting names one, as the installer itself tells it."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any

_REGISTRY = r"(?m)^https?://\S+"


@cache
def python_index() -> str:
    pip = ("-I", "-m", "pip", "--isolated", "install", "--help")
    commands = ((sys.executable, *pip), ("python3", *pip), ("uv", "pip", "install", "--help"))
    return _first_address(r"https://[\w.-]+/simple", *commands)


def npm_registry(path: str = "", user: int | None = None) -> str:
    """`path` is the PATH of a run. A job brings its own Node, and this machine may have none."""
    node, npm = (Path(shutil.which(name, path=path) or name).resolve() for name in ("node", "npm"))
    # Any other `npm` is a version manager's shim or our placeholder, where a call starts a download.
    return (npm.name == "npm-cli.js" and _registry_of(npm, node.parent, user)) or _registry_of_machine()


@cache
def _registry_of(npm: Path, nodes: Path, user: int | None) -> str:
    """Tested code may have written this npm, so it runs as that code's user."""
    env = {"PATH": os.pathsep.join((str(nodes), os.defpath)), "HOME": os.devnull}
    return _first_address(_REGISTRY, (str(npm), "config", "get", "registry"), given=env, user=user)


@cache
def _registry_of_machine() -> str:
    commands = ((program, "config", "get", "registry") for program in ("npm", "pnpm", "yarn"))
    return _first_address(_REGISTRY, *commands)


def _first_address(
    pattern: str, *commands: tuple[str, ...], given: dict[str, str] | None = None, user: int | None = None
) -> str:
    """Empty when none of the programs is there."""
    env = {name: value for name, value in os.environ.items() if name.upper() in ("PATH", "SYSTEMROOT")}
    env |= dict.fromkeys(("PIP_CONFIG_FILE", "npm_config_userconfig"), os.devnull) | {"COLUMNS": "500"}
    env |= given or {}
    how: dict[str, Any] = {} if user is None else {"user": user, "group": user, "extra_groups": []}
    for command in commands:
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            done = subprocess.run(
                command, cwd=os.sep, env=env, input=b"", capture_output=True, timeout=60, **how
            )
            if found := re.search(pattern, done.stdout.decode(errors="replace")):
                return found[0].rstrip("/") + "/"
    return ""
