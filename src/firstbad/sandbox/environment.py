"""The variables that tested code starts with."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from firstbad.git.repo import clean_environment

_PRIVATE_PREFIXES = ("INPUT_", "ACTIONS_", "FIRSTBAD_", "GIT_PYTHON_")
_PRIVATE = {
    "GH_ENTERPRISE_TOKEN",
    "GH_TOKEN",
    "GITHUB_ENV",
    "GITHUB_EVENT_PATH",
    "GITHUB_OUTPUT",
    "GITHUB_PATH",
    "GITHUB_STATE",
    "GITHUB_STEP_SUMMARY",
    "GITHUB_TOKEN",
    "OLDPWD",
    "PYTHONPYCACHEPREFIX",  # It would carry bytecode from one commit to the next.
}
_RUNNER_ONLY_PREFIXES = ("GIT_CONFIG_COUNT", "GIT_CONFIG_KEY_", "GIT_CONFIG_VALUE_", "GIT_ASKPASS")


def inherited(secrets: Sequence[str], on_runner: bool) -> dict[str, str]:
    private = _PRIVATE_PREFIXES + (_RUNNER_ONLY_PREFIXES if on_runner else ())
    return {
        name: value
        for name, value in clean_environment().items()
        if name not in _PRIVATE
        and not name.startswith(private)
        and not any(secret == value or (len(secret) > 7 and secret in value) for secret in secrets if secret)
    }


def for_run(env: Mapping[str, str], checkout: Path | None, tree: Path, temp: Path) -> dict[str, str]:
    """Paths into the user's checkout point into the scratch tree instead."""
    moved = dict(env)
    checkouts = [checkout] if checkout and not Path.home().is_relative_to(checkout) else []
    checkouts += [Path(env["GITHUB_WORKSPACE"])] if env.get("GITHUB_WORKSPACE") else []
    for folder in checkouts:
        for name, value in moved.items():
            if str(folder) in value:
                entries = (_move(entry, folder, tree, name == "PATH") for entry in value.split(os.pathsep))
                moved[name] = os.pathsep.join(entries)
    moved |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(temp))
    if "RUNNER_TEMP" in moved:
        moved["RUNNER_TEMP"] = str(temp)
    return moved


def of_user(user: int, home: Path) -> dict[str, str]:
    import pwd

    name = next((account.pw_name for account in pwd.getpwall() if account.pw_uid == user), "firstbad")
    return {"HOME": str(home), "USER": name, "LOGNAME": name}


def with_tree_environment(env: Mapping[str, str], tree: Path) -> dict[str, str]:
    """A virtual environment that set-up made, or that was copied in, is active for the test."""
    for name in (".venv", "venv"):
        if (tree / name / "pyvenv.cfg").is_file():
            programs = tree / name / ("Scripts" if os.name == "nt" else "bin")
            return {
                **env,
                "VIRTUAL_ENV": str(tree / name),
                "PATH": f"{programs}{os.pathsep}{env.get('PATH', '')}",
            }
    return dict(env)


def _move(entry: str, checkout: Path, tree: Path, is_program_path: bool) -> str:
    if not Path(entry).is_relative_to(checkout):
        return entry
    inner = Path(entry).relative_to(checkout)
    # Tools kept in a hidden folder of the checkout are no part of any commit, so they stay within reach.
    if is_program_path and inner.parts and inner.parts[0].startswith(".") and not (tree / inner).exists():
        return f"{tree / inner}{os.pathsep}{entry}"
    return str(tree / inner)
