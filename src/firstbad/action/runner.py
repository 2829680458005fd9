"""What the runner says about itself, the run and the event."""

import json
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from firstbad.action.marker import digest
from firstbad.report.errors import action as errors


@dataclass(frozen=True)
class RunnerEnv:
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
    run_key: str  # The same for all phases of one run.
    self_hosted: bool
    run_as: int | None  # Set in the container only.

    @classmethod
    def read(cls, environ: Mapping[str, str]) -> "RunnerEnv":
        def given(name: str) -> str:
            return environ.get(name, "").strip()

        def number(name: str) -> int:
            return int(given(name)) if given(name).isdecimal() else 0

        for name in ("GITHUB_API_URL", "GITHUB_REPOSITORY", "GITHUB_EVENT_NAME"):
            if not given(name):
                raise errors.not_on_a_runner(name=name)
        api_url, ref = given("GITHUB_API_URL").rstrip("/"), given("GITHUB_REF")
        if not re.match(r"https?://\w", api_url):
            raise errors.bad_api_url()
        workflow = re.search(r"\.github/workflows/[^@]+", given("GITHUB_WORKFLOW_REF"))
        event = _event(given("GITHUB_EVENT_PATH"))
        run_key = digest(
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
            temp=Path(given("RUNNER_TEMP") or Path(tempfile.gettempdir(), f"runner-{run_key}")),
            run_key=run_key,
            self_hosted=given("RUNNER_ENVIRONMENT") == "self-hosted",
            run_as=number("FIRSTBAD_RUN_AS") or None,
        )

    @property
    def own_repository(self) -> Mapping[str, Any]:
        """As far as the event describes it."""
        return {"full_name": self.repository, **(self.event.get("repository") or {})}

    @property
    def repository_url(self) -> str:
        return f"{self.server_url}/{self.repository}"

    @contextmanager
    def reading_event(self) -> Iterator[Mapping[str, Any]]:
        try:
            yield self.event
        except (KeyError, TypeError, AttributeError) as missing:
            raise errors.partial_event(event=self.event_name, missing=missing) from None

    def run_url(self, run_id: int) -> str:
        return f"{self.repository_url}/actions/runs/{run_id}" if run_id else ""


def _server_of(api_url: str) -> str:
    url = urlsplit(api_url)
    return f"{url.scheme}://{url.netloc.removeprefix('api.')}"


def _event(path: str) -> Mapping[str, Any]:
    try:
        event = json.loads(Path(path).read_bytes()) if path else {}
    except (OSError, ValueError) as error:
        raise errors.unreadable_event(path=path, error=error) from None
    return event if isinstance(event, dict) else {}
