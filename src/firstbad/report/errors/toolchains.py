"""Why a job's set-up cannot be replayed at any commit."""

from firstbad.errors import Unsupported


def changes_machine(step: str, command: str) -> Unsupported:
    return Unsupported(
        f"The step `{step}` runs `{command}`, which would change this machine.",
        "Pass `--allow-sudo` to let it, or give the test itself: `firstbad run -- COMMAND`.",
    )


def no_stand_in(uses: str) -> Unsupported:
    return Unsupported(f"firstbad has no stand-in for `{uses}`.", "Install what it provides in `setup`.")
