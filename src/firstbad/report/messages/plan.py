"""What becomes of each step of a job, and the lines of a dry run that say so."""

from dataclasses import dataclass
from enum import Enum, StrEnum

from firstbad.errors import FirstbadError


class Handling(StrEnum):
    REPLAYED = "replayed"
    PROVIDED = "provided"
    PASSED_OVER = "passed over"
    REFUSED = "refused"


class Why(Enum):
    """`{}` is the decision's subject."""

    NONE = ""
    GIVEN = "given"
    TEST = "the test"
    MAYBE_TEST = "the test, if it is the first step to fail"
    FOR_OUTPUTS = "for its outputs"
    CHECKOUT = "a checkout"
    UPLOAD = "kept for the steps that download it"
    DOWNLOAD = "the artifact, built again from each commit"
    CHANGE_FILTER = "every file counts as changed"
    STAND_IN = "{}"
    IF_FALSE = "its `if` is false"
    AFTER_TEST = "it comes after the test"
    REPLACED = "`setup` takes its place"
    SKIPPED = "`skip-step` leaves it out"
    NEEDLESS = "this run does without it"
    PUBLISHES_WITH = "it publishes with `{:.80}`"
    PUBLISHES_THROUGH = "it publishes with `{0.what:.80}`, in {0.file}"
    PUBLISHES_WITH_SECRET = "it says that it publishes, and reads the secret {:.80}"
    SENDS_REPORT = "it sends a report with `{:.80}`"
    NO_CREDENTIAL = "`{:.60}` needs a token or a password, and a replay has none"
    ONLY_CHANGES = (
        "with `{:.80}` it checks only what changed since a base, so a pass would not clear a commit"
    )
    NAMES_CHECKOUT = "it names `{:.80}`, which is never the commit under test"
    LASTING_FOLDER = "it makes `{:.80}`, and would fail at the next commit, when that exists"
    NO_BASE = "it reads `{}`, and a replay has no pull request"
    NO_EFFECT = "`{}` does not affect the test"
    NO_ACTION_FILE = "the commit has no action.yml for `{}`"
    NO_ENGINE = "`{0[0]}` is a Docker action, and no Docker engine answers: {0[1]}"
    TEST_ONLY_PREPARES = "the test is `{}`, a step that only prepares the job"
    CHANGES_MACHINE = "it runs `{}`, which would change this machine"
    ARTIFACT_OF_OTHER_RUN = "it takes an artifact of another run"
    NO_UPLOAD = "no job that this one needs uploads the artifact with actions/upload-artifact"
    TOO_MANY_UPLOADS = "{0[0]} jobs build its artifacts, past the limit of {0[1]}"
    UPLOAD_REFUSED = "its artifact cannot be built here. {}"
    ERROR = "{!s}"


class Advice(StrEnum):
    COMMAND = (
        "Give the line that runs the test: `-- LINE` after the options, or `command: LINE` in the action."
    )
    SETUP = "Give the lines that prepare the test: `--setup 'LINE'`, or `setup: LINE` in the action."
    SKIP = (
        "If the test can do without the step, give `--skip-step NAME`, or `skip-step: NAME` in the action. "
        "Or give the lines that prepare the test: `--setup 'LINE'`, or `setup: LINE`."
    )
    ENV = "Give the secrets that it reads: `--env NAME=VALUE`, or `env: NAME=VALUE` in the action."
    CHECK_ALL = (
        "Give a line that checks everything, such as `pre-commit run --all-files`: `-- LINE` after the options, "
        "or `command: LINE` in the action. Or name another step with `--step NAME`."
    )
    WORKSPACE = (
        "Write `${{ github.workspace }}` in its place in the workflow, or give the lines that prepare and run the "
        "test: `--setup 'LINE'` and `-- LINE`."
    )
    RESET = "Give a line that removes it before each run: `--reset 'LINE'`, or `reset: LINE` in the action."
    BASE = (
        "Give the base branch with `--env GITHUB_BASE_REF=NAME`, leave the step out with `--skip-step NAME`, "
        "or give the line that runs the test: `-- LINE`."
    )
    ALLOW_SUDO = (
        "Pass `--allow-sudo` to let it, leave it out with `--skip-step NAME`, "
        "or give the test itself: `firstbad run -- COMMAND`."
    )


@dataclass(frozen=True)
class Decision:
    handling: Handling
    why: Why = Why.NONE
    subject: object = ""  # An action, a command, a tool or an error.
    advice: Advice = Advice.COMMAND
    doubt: bool = False  # Leaving the step out may change the test's result.
    secret: str = ""  # With this one given, the step would run.
    lacks: tuple[str, ...] = ()  # The inputs and outputs that the step uses, and its stand-in does not have.
    prefers_real: bool = False  # The stand-in is only for when the real action cannot be had.


def because(decision: Decision) -> str:
    subject = decision.subject
    if isinstance(subject, FirstbadError):
        subject = subject.cause.rstrip(".")
    text = decision.why.value.format(subject)
    return text[:1].lower() + text[1:] if decision.why is Why.ERROR else text


def line(handling: Handling, label: str, remark: str = "") -> str:
    return f"  {handling:<11}  {label}{f' ({remark})' if remark else ''}"


def step_line(label: str, decision: Decision) -> str:
    return line(decision.handling, label, because(decision))


def needed_job_line(key: str) -> str:
    return step_line(f"job {key}", Decision(Handling.REPLAYED, Why.FOR_OUTPUTS))


def job_heading(name: str, path: str) -> str:
    return f"Job {name} of {path}:"


def earlier_job_heading(name: str) -> str:
    return f"First, for each commit, job {name}:"


def refusal_line(error: FirstbadError) -> str:
    return f"Unsupported: {error}"
