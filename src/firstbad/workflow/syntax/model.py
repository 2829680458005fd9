"""Workflows, jobs, steps and local actions, with their expressions still unevaluated."""

import posixpath
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from firstbad.errors import FirstbadError
from firstbad.workflow.expressions.values import to_text
from firstbad.workflow.syntax.document import load_document

Read = Callable[[str], bytes | None]  # A repository path's content at one commit.
MAX_STEPS = 1000


@dataclass(frozen=True, eq=False)
class StepDefinition:
    data: Mapping[str, Any]
    read: Read | None = None
    given: bool = False  # It is the user's `setup` or `command`, not the workflow's.

    @cached_property
    def inner_steps(self) -> tuple["StepDefinition", ...]:
        """Those of the local composite action that it uses, as far as they can be found."""
        try:
            action = load_action(self.uses[2:], self.read) if self.read and self.is_local else None
        except FirstbadError:
            return ()
        return action.steps if action else ()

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
    def inputs(self) -> Mapping[str, Any]:
        return {name.lower(): value for name, value in mapping(self.data.get("with")).items()}


@dataclass(frozen=True, eq=False)
class Job:
    key: str
    data: Mapping[str, Any]
    steps: tuple[StepDefinition, ...]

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
    read: Read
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
        """The reusable workflow that a job calls, when it is in this repository."""
        if not job.uses.startswith(("./", "$/")):
            return None
        path = posixpath.normpath(job.uses[2:])
        if path not in self._called:
            data = _document(path, self.read)
            self._called[path] = Workflow(path, data, _jobs(data, path, self.read), self.read, self._called)
        return self._called[path]


@dataclass(frozen=True)
class LocalAction:
    path: str
    using: str
    defaults: Mapping[str, Any]
    outputs: Mapping[str, Any]
    steps: tuple[StepDefinition, ...]


def mapping(value: Any) -> Mapping[str, Any]:
    return value if isinstance(value, Mapping) else {}


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def workflow_paths(files: Iterable[str]) -> list[str]:
    return sorted(path for path in files if re.fullmatch(r"\.github/workflows/[^/]+\.(?i:ya?ml)", path))


def load_workflow(path: str, read: Read) -> Workflow:
    data = _document(path, read)
    return Workflow(path, data, _jobs(data, path, read), read)


def load_action(folder: str, read: Read) -> LocalAction | None:
    for name in ("action.yml", "action.yaml"):
        path = posixpath.normpath(posixpath.join(folder, name))
        if (content := read(path)) is not None:
            data = mapping(load_document(content, path))
            runs = mapping(data.get("runs"))
            return LocalAction(
                path,
                to_text(runs.get("using")).lower(),
                {
                    key.lower(): mapping(spec).get("default")
                    for key, spec in mapping(data.get("inputs")).items()
                },
                {key: mapping(spec).get("value") for key, spec in mapping(data.get("outputs")).items()},
                _steps(runs.get("steps"), path, read),
            )
    return None


def _document(path: str, read: Read) -> Mapping[str, Any]:
    content = read(path)
    if content is None:
        raise FirstbadError(
            f"There is no workflow {path} at this commit.", "Check the path, and commit the file."
        )
    return mapping(load_document(content, path))


def _jobs(data: Mapping[str, Any], path: str, read: Read) -> dict[str, Job]:
    jobs = mapping(data.get("jobs"))
    if not jobs:
        raise FirstbadError(f"{path} is not a workflow: it has no `jobs`.", "Name a file that has.")
    for key, job in jobs.items():
        if not isinstance(job, Mapping):
            raise FirstbadError(f"Job `{key}` of {path} is not a mapping.", "Mend the file.")
    return {
        key: Job(key, job, _steps(job.get("steps"), f"job `{key}` of {path}", read))
        for key, job in jobs.items()
    }


def _steps(value: Any, owner: str, read: Read) -> tuple[StepDefinition, ...]:
    """The members of a `parallel` group take its place, in order. Steps that only wait are left out."""
    if not isinstance(value, list | None) or not all(isinstance(item, Mapping) for item in value or ()):
        raise FirstbadError(f"The `steps` in {owner} are not a list of mappings.", "Mend the file.")
    steps: list[StepDefinition] = []
    for item in value or ():
        if "parallel" in item:
            steps += _steps(item["parallel"], owner, read)
        elif "run" in item or "uses" in item:
            steps.append(StepDefinition(item, read))
        elif not {"wait", "wait-all", "cancel"} & item.keys():
            raise FirstbadError(f"Step {len(steps) + 1} in {owner} has no `run` or `uses`.", "Mend the file.")
    if len(steps) > MAX_STEPS:
        raise FirstbadError(f"The `steps` in {owner} are past the limit of {MAX_STEPS:,}.", "Give a command.")
    return tuple(steps)
