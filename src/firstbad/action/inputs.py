"""The action's inputs."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from firstbad.options import OPTIONS, read_options, read_switch
from firstbad.report.errors import action as errors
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


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _matrix_value(line: str) -> tuple[str, str]:
    key, equals, value = line.partition("=")
    if not equals:
        raise errors.bad_matrix(text=line[:80])
    return key.strip(), value.strip()


def _ping(text: str) -> bool:
    try:
        return read_switch(text)
    except ValueError:
        raise errors.bad_ping(text=text[:80]) from None


def _phase(text: str) -> str:
    if text not in PHASES:
        raise errors.bad_phase(phases=", ".join(PHASES), text=text[:80])
    return text


def _runners(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,3}", text) or not 1 <= int(text) <= MAX_RUNNERS:
        raise errors.bad_runners(most=MAX_RUNNERS, text=text[:80])
    return int(text)
