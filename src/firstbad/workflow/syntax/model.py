"""Workflows, jobs, steps and actions, with their expressions still unevaluated."""

import posixpath
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from firstbad.errors import FirstbadError
from firstbad.report.errors.other_actions import ActionFault
from firstbad.report.errors.workflows import WorkflowFault, steps_owner
from firstbad.workflow.expressions.values import to_text
from firstbad.workflow.syntax.remote import Fetch, RemoteFiles, RemoteName, fetch_nothing

Read = Callable[[str], bytes | None]  # A repository path's content at one commit.
MAX_STEPS = 1000
IMAGE_PREFIX = "docker://"


@dataclass(frozen=True, eq=False)
class StepDefinition:
    data: Mapping[str, Any]
    read: Read | None = None
    given: bool = False  # It is the user's `setup` or `command`, not the workflow's.
    skipped: bool = False  # It stands where `skip-step` took a step out.
    real: "StepDefinition | None" = None  # The action's step, where this one is the command that it runs.
    known_steps: tuple["StepDefinition", ...] = ()  # What another repository's action is known to amount to.
    # Gives the part that counts of a script that it calls. It takes the text, the arguments (None for a task) and
    # the text of the scripts that lead there.
    narrow: Callable[[str, Sequence[str] | None, str], str] | None = None

    @cached_property
    def inner_steps(self) -> tuple["StepDefinition", ...]:
        """Those of the local composite action that it uses, as far as they can be found."""
        try:
            action = load_action(self.uses[2:], self.read) if self.read and self.is_local else None
        except FirstbadError:
            return ()
        return action.steps if action else self.known_steps

    def text(self, key: str) -> str:
        return to_text(self.data.get(key))

    @property
    def id(self) -> str:
        return self.text("id")

    @property
    def run(self) -> str:
        return "" if self.uses else self.text("run")

    @property
    def uses(self) -> str:
        return self.text("uses").strip()

    @property
    def action(self) -> str:
        """`uses` without its version, in lower case."""
        return self.uses.partition("@")[0].lower()

    @property
    def is_local(self) -> bool:
        return self.uses == "." or self.uses.startswith(("./", "$/"))

    @property
    def is_own(self) -> bool:
        """Its code is in this repository."""
        return bool(self.run) or self.is_local

    @property
    def inputs(self) -> Mapping[str, Any]:
        return {name.lower(): value for name, value in mapping(self.data.get("with")).items()}


@dataclass(frozen=True, eq=False)
class Job:
    key: str
    data: Mapping[str, Any]
    steps: tuple[StepDefinition, ...]

    @property
    def name(self) -> str:
        return to_text(self.data.get("name")).strip() or self.key

    @property
    def has_containers(self) -> bool:
        return bool(self.data.get("container") or self.data.get("services"))

    @property
    def needs(self) -> tuple[str, ...]:
        return tuple(map(to_text, listed(self.data.get("needs"))))

    @property
    def uses(self) -> str:
        return to_text(self.data.get("uses")).strip()


@dataclass(frozen=True, eq=False)
class Workflow:
    path: str
    data: Mapping[str, Any]
    jobs: Mapping[str, Job]
    read: Read  # The files of the repository under test, whichever one holds this workflow.
    fetch: Fetch = fetch_nothing
    origin: RemoteName | None = None  # Set for a workflow of another repository.
    _called: dict[str, "Workflow"] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return to_text(self.data.get("name")) or self.path

    @property
    def triggers(self) -> Mapping[str, Mapping[str, Any]]:
        events = self.data.get("on")
        if isinstance(events, Mapping):
            return {event: mapping(settings) for event, settings in events.items()}
        return {to_text(event): {} for event in listed(events)}

    def called_by(self, job: Job) -> "Workflow | None":
        """The reusable workflow that a job calls."""
        if not (uses := job.uses):
            return None
        if self.origin and uses.startswith(("./", "$/")):
            uses = self.origin.beside(uses)
        if uses not in self._called:
            self._called[uses] = replace(self._load(uses), _called=self._called)
        return self._called[uses]

    def _load(self, uses: str) -> "Workflow":
        if uses.startswith(("./", "$/")):
            return load_workflow(posixpath.normpath(uses[2:]), self.read, self.fetch)
        name = RemoteName.of(uses)
        if (content := self.fetch(name).read(name.path)) is None:
            raise ActionFault.NO_WORKFLOW.error(uses=uses)
        return _workflow(uses, content, self.read, self.fetch, name)


@dataclass(frozen=True)
class ActionDefinition:
    path: str  # Of its `action.yml`.
    using: str
    defaults: Mapping[str, Any]
    outputs: Mapping[str, Any]
    steps: tuple[StepDefinition, ...]
    folder: str = ""  # `github.action_path`, once it is known where the action runs.
    runs: Mapping[str, Any] = field(default_factory=dict)
    source: RemoteFiles | None = None  # Set for an action of another repository.
    required: tuple[str, ...] = ()  # The inputs that it says it needs, and has no default for.

    def setting(self, key: str) -> str:
        return to_text(self.runs.get(key)).strip()

    def beside(self, name: str) -> str:
        """A file of the action, as a path in its repository."""
        return posixpath.normpath(posixpath.join(posixpath.dirname(self.path), name))


def mapping(value: Any) -> Mapping[str, Any]:
    return value if isinstance(value, Mapping) else {}


def declared(entries: Any, key: str) -> dict[str, Any]:
    """One setting of each declared input or output, such as its `default`."""
    return {name: mapping(spec).get(key) for name, spec in mapping(entries).items()}


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def workflow_paths(files: Iterable[str]) -> list[str]:
    return sorted(path for path in files if re.fullmatch(r"\.github/workflows/[^/]+\.(?i:ya?ml)", path))


def load_workflow(path: str, read: Read, fetch: Fetch = fetch_nothing) -> Workflow:
    """`fetch` gets the workflows and actions of other repositories, when they are first needed."""
    content = read(path)
    if content is None:
        raise WorkflowFault.MISSING.error(path=path)
    return _workflow(path, content, read, fetch)


def _document(content: bytes, path: str) -> Mapping[str, Any]:
    # Not at the top: the predicate packs this module, and cannot pack PyYAML.
    from firstbad.workflow.syntax.document import load_document

    return mapping(load_document(content, path))


def _workflow(
    path: str, content: bytes, read: Read, fetch: Fetch, origin: RemoteName | None = None
) -> Workflow:
    data, jobs = _document(content, path), {}
    for key, job in mapping(data.get("jobs")).items():
        if not isinstance(job, Mapping):
            raise WorkflowFault.JOB_NOT_MAPPING.error(job=key, path=path)
        jobs[key] = Job(key, job, _steps(job.get("steps"), steps_owner(path, key), read, origin))
    if not jobs:
        raise WorkflowFault.NO_JOBS.error(path=path)
    return Workflow(path, data, jobs, read, fetch, origin)


def load_action(folder: str, read: Read, origin: RemoteName | None = None) -> ActionDefinition | None:
    for name in ("action.yml", "action.yaml"):
        path = posixpath.normpath(posixpath.join(folder, name))
        if (content := read(path)) is not None:
            data = _document(content, path)
            runs = mapping(data.get("runs"))
            return ActionDefinition(
                path,
                to_text(runs.get("using")).lower(),
                {name.lower(): value for name, value in declared(data.get("inputs"), "default").items()},
                declared(data.get("outputs"), "value"),
                _steps(runs.get("steps"), path, None if origin else read, origin),
                runs=runs,
                required=tuple(
                    name.lower()
                    for name, spec in mapping(data.get("inputs")).items()
                    if mapping(spec).get("required") is True and "default" not in spec
                ),
            )
    return None


def _steps(
    value: Any, owner: str, read: Read | None, origin: RemoteName | None
) -> tuple[StepDefinition, ...]:
    """The members of a `parallel` group take its place, in order. Steps that only wait are left out."""
    if not isinstance(value, list | None) or not all(isinstance(item, Mapping) for item in value or ()):
        raise WorkflowFault.STEPS_NOT_MAPPINGS.error(owner=owner)
    steps: list[StepDefinition] = []
    for item in value or ():
        if "parallel" in item:
            steps += _steps(item["parallel"], owner, read, origin)
        elif origin and (uses := to_text(item.get("uses")).strip()).startswith("$/"):
            steps.append(StepDefinition({"name": f"Run {uses}", **item, "uses": origin.beside(uses)}, read))
        elif "run" in item or "uses" in item:
            steps.append(StepDefinition(item, read))
        elif not {"wait", "wait-all", "cancel"} & item.keys():
            raise WorkflowFault.EMPTY_STEP.error(number=len(steps) + 1, owner=owner)
    if len(steps) > MAX_STEPS:
        raise WorkflowFault.STEP_LIMIT.error(owner=owner, limit=MAX_STEPS)
    return tuple(steps)
