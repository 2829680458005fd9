"""What a dry run warns of: all that a real run is likely to trip on."""

from enum import Enum

_SKIP = "`--skip-step` leaves the step out."


class PlanWarning(Enum):
    SECRET = "{error}"
    TOKEN = (
        "{kind} `{owner}` reads `github.token`, which is empty in a replay. If it needs one, leave it out with "
        "`--skip-step`, or give `--env GITHUB_TOKEN=VALUE`, which tested code can read too."
    )
    DEFAULT_TOKEN = "`github.token` is empty in a replay, and is the default of an input of {actions}."
    EVENT = "Step `{step}` reads `{name}`, which is empty without a real run. `--from-run URL` has more of the event."
    PROGRAM = (
        "Step `{step}` calls `{program}`, which is not on PATH here. Install it, unless the job does so."
    )
    INSTALLED_PROGRAM = (
        "Step `{step}` calls `{program}`, which is not on PATH here. firstbad will try to install it."
    )
    SHELL = "Step `{step}` needs the shell `{program}`, which is not on PATH here."
    SUDO = "Step `{step}` runs `sudo` in {file}, which fails here. Pass `--allow-sudo` to let it."
    ACTION_NEEDS_RUNNER = (
        "`{action}` needs root or the runner's own software, and may fail here. Pass `--allow-sudo`, or leave "
        "it out with `--skip-step` and put what it installs on PATH."
    )
    NOT_ROOT = "Step `{step}` runs `{command:.60}`, which needs root or `sudo`."
    NO_ENGINE = "The job needs Docker for {what}, and no engine answers: {problem}."
    NEEDS_HOST = "The container action may not do for step `{step}`: {need}. The host action does."
    FEWER_VERSIONS = (
        "If the container cannot get the job's version of {language}, the next newer one stands in and the "
        "answer says so. The host action has every version."
    )
    LEFT_OUT = "{error.cause} The test may need what it does."
    MAY_PUBLISH = (
        "Step `{step}` will run. Its name speaks of publishing, but no command is known to publish. " + _SKIP
    )
    SENDS_REPORT = "Step `{step}` also runs `{command:.60}`, at every commit. Give the test alone: `-- LINE`."
    LEFTOVER = (
        "Step `{step}` may work only once on a machine: what `{command:.60}` makes is still there at the next "
        "commit. Give `--reset 'LINE'` to remove it before each run."
    )
    OTHER_PROCESSOR = "The job runs on `{label}`, and this machine's processor is {processor}."
    OTHER_SYSTEM = "The job is written for {wanted}, and this machine runs {system}."

    def words(self, **values: object) -> str:
        return f"Warning: {self.value.format(**values)}"
