"""The index that an installer uses when no setting names one, as the installer itself tells it."""

import contextlib
import os
import re
import subprocess
import sys
from functools import cache


@cache
def python_index() -> str:
    pip = ("-I", "-m", "pip", "--isolated", "install", "--help")
    commands = ((sys.executable, *pip), ("python3", *pip), ("uv", "pip", "install", "--help"))
    return _first_address(r"https://[\w.-]+/simple", *commands)


@cache
def npm_registry() -> str:
    commands = ((program, "config", "get", "registry") for program in ("npm", "pnpm", "yarn"))
    return _first_address(r"(?m)^https?://\S+", *commands)


def _first_address(pattern: str, *commands: tuple[str, ...]) -> str:
    """Empty when none of the programs is there."""
    env = {name: value for name, value in os.environ.items() if name.upper() in ("PATH", "SYSTEMROOT")}
    env |= dict.fromkeys(("PIP_CONFIG_FILE", "npm_config_userconfig"), os.devnull) | {"COLUMNS": "500"}
    for command in commands:
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            done = subprocess.run(command, cwd=os.sep, env=env, input=b"", capture_output=True, timeout=60)
            if found := re.search(pattern, done.stdout.decode(errors="replace")):
                return found[0].rstrip("/") + "/"
    return ""
