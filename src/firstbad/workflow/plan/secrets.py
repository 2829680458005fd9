"""The secrets and configuration variables that a replay would read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from firstbad.errors import Unsupported
from firstbad.report.errors.workflows import missing_secret
from firstbad.workflow.jobs.legs import Leg
from firstbad.workflow.plan.credentials import TOKEN, secrets_in
from firstbad.workflow.plan.job_plan import JobPlan
from firstbad.workflow.syntax.model import mapping

_FOR_REPORTS = re.compile(r"CODECOV|CODACY|COVERALLS|SLACK|SONAR")


@dataclass(frozen=True)
class SecretUse:
    context: str  # `secrets` or `vars`.
    name: str
    owner_kind: str  # `step` or `job`.
    owner: str
    variables: tuple[str, ...]  # Those that carry it to the test.

    def is_named_in(self, output: str) -> bool:
        return any(re.search(rf"\b{re.escape(name)}\b", output) for name in (self.name, *self.variables))

    def refusal(self) -> Unsupported:
        return missing_secret(self.context, self.name, self.owner_kind, self.owner)


def secrets_read(job: JobPlan) -> list[SecretUse]:
    found: dict[str, SecretUse] = {}
    for kind, owner, settings in _readers(job):
        for read in secrets_in(settings):
            variables = (
                key for key, value in mapping(settings.get("env")).items() if read in secrets_in(value)
            )
            found.setdefault(read[1], SecretUse(*read, kind, owner, tuple(variables)))
    return [use for use in found.values() if not _FOR_REPORTS.search(use.name) and _is_passed(use, job.leg)]


def _is_passed(use: SecretUse, leg: Leg) -> bool:
    """A reusable workflow has only the secrets that its caller gives it, and those of its environment."""
    if not leg.caller or use.context != "secrets" or use.name == TOKEN or leg.job.data.get("environment"):
        return True
    given = leg.caller.job.data.get("secrets")
    return given == "inherit" or use.name in map(str.upper, mapping(given))


def _readers(job: JobPlan) -> Iterator[tuple[str, str, Any]]:
    for step in job.steps:
        for link in step.chain if step.script or step.action else ():
            yield "step", link.label, link.definition.data
    leg = job.leg
    yield "job", leg.name, {key: leg.job.data.get(key) for key in ("env", "services", "container")}
    yield "job", leg.name, {"env": leg.workflow.data.get("env")}
