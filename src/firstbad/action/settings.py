"""The action's inputs, and what the runner says about itself."""

import json
import re
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from firstbad.action.record import digest
from firstbad.errors import FirstbadError
from firstbad.options import OPTIONS, read_options, read_switch
from firstbad.request import Options

PHASES = ("all", "plan", "bisect", "report", "round", "probe")
MAX_RUNNERS = 256  # GitHub's limit on a matrix.
WORKFLOWS = ".github/workflows/"


@dataclass(frozen=True)
class Inputs:
    options: Options
    token: str
    workflow: str  # A path from the repository's root, or empty.
    job: str
    step: str
    matrix: Mapping[str, str]
    label: str
    branches: tuple[str, ...]
    command: str
    bot: str
    ping: bool
    phase: str
    plan: str
    runners: int
    commit: str
    journals: str

    @classmethod
    def read(cls, environ: Mapping[str, str]) -> "Inputs":
        def given(name: str) -> str:
            spellings = (f"INPUT_{name.upper()}", f"INPUT_{name.upper().replace('-', '_')}")
            text = next(filter(None, (environ.get(spelling, "").strip() for spelling in spellings)), "")
            return text.replace("\r\n", "\n")

        texts = {
            option.name: _lines(given(option.name)) if option.repeatable else [given(option.name)]
            for option in OPTIONS
            if given(option.name)
        }
        workflow = given("workflow").replace("\\", "/").removeprefix("./")
        branches = (name.strip(" '\"[]") for name in re.split(r"[,\s]+", given("branches")))
        return cls(
            options=read_options(texts, prefix=""),
            token=given("token") or environ.get("GITHUB_TOKEN", "").strip(),
            workflow=workflow if "/" in workflow or not workflow else WORKFLOWS + workflow,
            job=given("job"),
            step=given("step"),
            matrix=dict(map(_matrix_value, _lines(given("matrix")))),
            label=given("label") or "bisect",
            branches=tuple(name.removeprefix("refs/heads/") for name in branches if name),
            command=given("command"),
            bot=given("bot") or "github-actions[bot]",
            ping=_ping(given("ping") or "false"),
            phase=_phase(given("phase").lower() or "all"),
            plan=given("plan"),
            runners=_runners(given("runners") or "16"),
            commit=given("commit"),
            journals=given("journals"),
        )

    @property
    def secrets(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.token, *self.options.env.values())))

    def watches(self, branch: str, default_branch: str) -> bool:
        if not self.branches:
            return branch == default_branch
        return any(fnmatchcase(branch, pattern) for pattern in self.branches)


@dataclass(frozen=True)
class Runner:
    api_url: str
    server_url: str
    repository: str
    event_name: str
    event: Mapping[str, Any]
    sha: str
    branch: str  # Empty for a tag or a pull request.
    run_id: int
    job: str
    name: str
    workflow: str  # The path of the file that calls us, when known.
    workflow_name: str
    workflow_sha: str
    workspace: Path | None
    temp: Path
    occasion: str  # The same for all phases of one run.
    self_hosted: bool
    run_as: int | None  # Set in the container only.

    @classmethod
    def read(cls, environ: Mapping[str, str]) -> "Runner":
        def given(name: str) -> str:
            return environ.get(name, "").strip()

        def number(name: str) -> int:
            return int(given(name)) if given(name).isdecimal() else 0

        for name in ("GITHUB_API_URL", "GITHUB_REPOSITORY", "GITHUB_EVENT_NAME"):
            if not given(name):
                raise FirstbadError(
                    f"{name} is not set: `firstbad action` is for GitHub Actions.",
                    "From a terminal, use `firstbad run`.",
                )
        api_url, ref = given("GITHUB_API_URL").rstrip("/"), given("GITHUB_REF")
        if not re.match(r"https?://\w", api_url):
            raise FirstbadError("GITHUB_API_URL is no web address.", "Leave it as the runner sets it.")
        workflow = re.search(r"\.github/workflows/[^@]+", given("GITHUB_WORKFLOW_REF"))
        event = _event(given("GITHUB_EVENT_PATH"))
        occasion = digest(
            given("GITHUB_REPOSITORY"), given("GITHUB_RUN_ID"), json.dumps(event, sort_keys=True)
        )
        here = Path.cwd() if Path(".git").exists() else None
        return cls(
            api_url=api_url,
            server_url=given("GITHUB_SERVER_URL").rstrip("/") or _server_of(api_url),
            repository=given("GITHUB_REPOSITORY"),
            event_name=given("GITHUB_EVENT_NAME"),
            event=event,
            sha=given("GITHUB_SHA")
            or (str(event.get("after") or "") if given("GITHUB_EVENT_NAME") == "push" else ""),
            branch=ref.removeprefix("refs/heads/") if ref.startswith("refs/heads/") else "",
            run_id=number("GITHUB_RUN_ID"),
            job=given("GITHUB_JOB"),
            name=given("RUNNER_NAME"),
            workflow=workflow[0] if workflow else "",
            workflow_name=given("GITHUB_WORKFLOW"),
            workflow_sha=given("GITHUB_WORKFLOW_SHA") or given("GITHUB_SHA"),
            workspace=Path(given("GITHUB_WORKSPACE")).absolute() if given("GITHUB_WORKSPACE") else here,
            temp=Path(given("RUNNER_TEMP") or Path(tempfile.gettempdir(), f"runner-{occasion}")),
            occasion=occasion,
            self_hosted=given("RUNNER_ENVIRONMENT") == "self-hosted",
            run_as=number("FIRSTBAD_RUN_AS") or None,
        )

    @property
    def home(self) -> Mapping[str, Any]:
        """Our own repository, as far as the event describes it."""
        return {"full_name": self.repository, **(self.event.get("repository") or {})}

    @property
    def repository_url(self) -> str:
        return f"{self.server_url}/{self.repository}"

    def run_url(self, run_id: int) -> str:
        return f"{self.repository_url}/actions/runs/{run_id}" if run_id else ""


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _matrix_value(line: str) -> tuple[str, str]:
    key, equals, value = line.partition("=")
    if not equals:
        raise FirstbadError(f"`matrix` takes KEY=VALUE, one a line, not {line[:80]!r}.")
    return key.strip(), value.strip()


def _ping(text: str) -> bool:
    try:
        return read_switch(text)
    except ValueError as wanted:
        raise FirstbadError(f"`ping` takes {wanted}, not {text[:80]!r}.") from None


def _phase(text: str) -> str:
    if text not in PHASES:
        raise FirstbadError(f"`phase` takes one of {', '.join(PHASES)}, not {text[:80]!r}.")
    return text


def _runners(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,3}", text) or not 1 <= int(text) <= MAX_RUNNERS:
        raise FirstbadError(f"`runners` takes a whole number from 1 to {MAX_RUNNERS}, not {text[:80]!r}.")
    return int(text)


def _server_of(api_url: str) -> str:
    url = urlsplit(api_url)
    return f"{url.scheme}://{url.netloc.removeprefix('api.')}"


def _event(path: str) -> Mapping[str, Any]:
    try:
        event = json.loads(Path(path).read_bytes()) if path else {}
    except (OSError, ValueError) as error:
        raise FirstbadError(
            f"The event in {path} cannot be read: {error}.", "Check GITHUB_EVENT_PATH."
        ) from None
    return event if isinstance(event, dict) else {}
