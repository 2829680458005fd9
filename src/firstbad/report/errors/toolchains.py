"""Why a job's set-up cannot be replayed at any commit."""

from firstbad.errors import Unsupported, Untestable
from firstbad.report.messages.toolchains import USE_HOST


class NeedsHost(Unsupported):
    def __init__(self, need: str) -> None:
        skip = "If the test can do without the step, give `skip-step: NAME` instead."
        super().__init__(f"The container action will not do, since {need}.", USE_HOST, skip)


def changes_machine(step: str, command: str) -> Unsupported:
    return Unsupported(
        f"The step `{step}` runs `{command}`, which would change this machine.",
        "Pass `--allow-sudo` to let it, or give the test itself: `firstbad run -- COMMAND`.",
    )


def no_stand_in(uses: str) -> Unsupported:
    return Unsupported(f"firstbad has no stand-in for `{uses}`.", "Install what it provides in `setup`.")


def needs_host(reason: Untestable, in_our_container: bool) -> Unsupported:
    if in_our_container:
        return Unsupported(f"The container action cannot replay this job: {reason}.", USE_HOST)
    return Unsupported(
        f"This machine cannot replay the job: {reason}.",
        "Check the name. Then put it on `PATH`, or bisect on the job's own runner: "
        "`firstbad init --action host` writes the workflow.",
    )
