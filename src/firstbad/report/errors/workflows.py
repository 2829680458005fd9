"""Workflow files that cannot be read, names that they lack, and jobs that cannot be replayed."""

import difflib
from collections.abc import Sequence
from enum import Enum

from firstbad.errors import FirstbadError, Unsupported
from firstbad.model import short
from firstbad.report.errors.toolchains import NeedsHost
from firstbad.report.messages.plan import Advice, Decision, Why, because

MAX_OFFERED = 12
_MEND = "Mend the file."
_MEND_WORKFLOW = "Mend the workflow."
_MEND_OR_COMMAND = "Mend the file, or give a command."
_INSTALL = (
    "Install it, along with all else that the test needs: `--setup 'LINE'`, or `setup: LINE` in the action."
)
_SPLIT = "Split it, or give a command."


class WorkflowFault(Enum):
    """Each value is the cause, then the next step."""

    MISSING = "There is no workflow {path} at this commit.", "Check the path, and commit the file."
    TOO_LARGE = "{path} is past the workflow size limit of 1 MiB.", _SPLIT
    SEVERAL_DOCUMENTS = "{path} holds several YAML documents.", "Keep one of them."
    EARLY_ALIAS = "{path}, line {line}, uses the alias `*{name}` before its anchor ends.", _MEND_OR_COMMAND
    ALIAS_LIMIT = (
        "{path}, line {line}, passes the alias expansion limit of {limit:,} values or 8 MiB of text.",
        _MEND_OR_COMMAND,
    )
    NESTING_LIMIT = "{path}, line {line}, passes the nesting limit of {limit} levels.", _MEND_OR_COMMAND
    KEY_NOT_TEXT = "{path}, line {line}, has a key that is not text.", _MEND_OR_COMMAND
    KEY_TWICE = "{path}, line {line}, starts a mapping that has the key `{key:.60}` twice.", _MEND_OR_COMMAND
    NO_JOBS = "{path} is not a workflow: it has no `jobs`.", "Name a file that has."
    JOB_NOT_MAPPING = "Job `{job}` of {path} is not a mapping.", _MEND
    STEPS_NOT_MAPPINGS = "The `steps` in {owner} are not a list of mappings.", _MEND
    EMPTY_STEP = "Step {number} in {owner} has no `run` or `uses`.", _MEND
    STEP_LIMIT = "The `steps` in {owner} are past the limit of {limit:,}.", "Give a command."
    MATRIX_NOT_MAPPING = "The matrix of job `{job}` is not a mapping.", _MEND_WORKFLOW
    MATRIX_ENTRIES = "`{key}` in the matrix of job `{job}` is no list of mappings.", _MEND_WORKFLOW
    UNKNOWN_EXCLUDE = "The matrix of job `{job}` excludes `{name}`, which it lacks.", _MEND_WORKFLOW
    MATRIX_LIMIT = (
        "Job `{job}` is past the matrix size limit of {limit} ({product:,} before `exclude`).",
        "Make the matrix smaller, or give a command.",
    )
    LEG_LIMIT = "{path} expands past the limit of {legs:,} jobs or {steps:,} steps.", _SPLIT
    CALL_LIMIT = ("Reusable workflows are nested past the limit of {limit}.",)
    COMPOSITE_LIMIT = ("Composite actions are nested past the limit of {limit} levels.",)
    COMPOSITE_STEP_LIMIT = ("The job is past the limit of {limit:,} steps, counting composite actions.",)

    def error(self, **values: object) -> FirstbadError:
        return FirstbadError(*(text.format(**values) for text in self.value))


class JobRefusal(Enum):
    """Why a job cannot be replayed at any commit. Each value is the cause, then the way round."""

    UNREADABLE = "Job `{job}` cannot be read. {error.cause}", Advice.COMMAND
    OTHER_SYSTEM = (
        "Job `{job}` runs on {wanted}, and this machine runs {system}.",
        "Bisect there with the host action: `runs-on: {label}`, and `/host` before the `@` of firstbad's `uses:` line.",
    )
    CHECK_LEFT_OUT = (
        "The steps that can be replayed pass, and step `{step}` is a check that cannot be.",
        Advice.COMMAND,
    )
    UNKNOWN_SHELL = "The shell `{name:.80}` is not built in, and is no command with `{{0}}`.", "Mend it."
    MISSING_SHELL = "Step `{step}` needs `{program}`, which this machine lacks.", _INSTALL, Advice.COMMAND
    CHECKOUT_OUTSIDE = "The checkout path `{path}` is outside the workspace.", _MEND_WORKFLOW

    def error(self, **values: object) -> Unsupported:
        return Unsupported(*(text.format(**values) for text in self.value))


def steps_owner(path: str, job: str) -> str:
    return f"job `{job}` of {path}"


def not_yaml(path: str, line: int | None, problem: str | None) -> FirstbadError:
    where = f"{path}, line {line}," if line else path
    return FirstbadError(f"{where} is not valid YAML: {problem or 'unreadable text'}.", _MEND)


def no_such_workflow(sha: str, path: str, known: Sequence[str]) -> FirstbadError:
    advice = f"It has {', '.join(known[:20])}." if known else "Commit the file first."
    return FirstbadError(f"Commit {short(sha)} has no workflow {path}.", advice)


def no_such_job(path: str, name: str, keys: Sequence[str]) -> FirstbadError:
    return FirstbadError(f"{path} has no job `{name}`.", _offer("jobs", keys, name))


def no_such_leg(asked: str, cells: Sequence[str]) -> FirstbadError:
    advice = _offer("legs", cells, asked) if cells else "There is no matrix: leave it out."
    return FirstbadError(f"No leg of the job has {asked}.", advice)


def no_such_step(job: str, name: str, labels: Sequence[str]) -> FirstbadError:
    return FirstbadError(f"Job `{job}` has no step `{name}`.", _offer("steps", labels, name))


def _offer(kind: str, names: Sequence[str], asked: str) -> str:
    close = names = list(dict.fromkeys(names))
    if len(names) > MAX_OFFERED:
        close = difflib.get_close_matches(asked, names, n=MAX_OFFERED, cutoff=0)
    more = f", and {len(names) - len(close)} more" if len(names) > len(close) else ""
    return f"Its {kind} are: {', '.join(f'`{name}`' for name in close)}{more}."


def step_refused(label: str, decision: Decision) -> Unsupported:
    sudo = [Advice.ALLOW_SUDO] if decision.why is Why.CHANGES_MACHINE else []
    ways = (
        decision.subject.next_steps if isinstance(decision.subject, NeedsHost) else [*sudo, decision.advice]
    )
    give = "Give `--env {0}=VALUE`, or `env: {0}=VALUE` in the action. Tested code can read it too."
    first = [give.format(decision.secret)] if decision.secret else []
    cause = f"Step `{label}` cannot be replayed: {because(decision)}."
    return Unsupported(cause, *first, *dict.fromkeys(ways))


def step_passed_over(label: str, decision: Decision) -> Unsupported:
    return Unsupported(f"Step `{label}` was passed over: {because(decision)}.", decision.advice)


def missing_secret(context: str, name: str, owner_kind: str, owner: str) -> Unsupported:
    kind = "secret" if context == "secrets" else "variable"
    return Unsupported(
        f"The {kind} {name} is read by {owner_kind} `{owner}`, and was not given.",
        f"Give `--env {name}=VALUE`, or `env: {name}=${{{{ {context}.{name} }}}}` in the action.",
    )
