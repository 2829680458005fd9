"""Actions that do little but run a command, rewritten as the steps that they amount to.

That tells what such a step is for, and replays it when the real action cannot be fetched.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache

from firstbad.workflow.expressions.values import to_text
from firstbad.workflow.syntax.model import StepDefinition

Inputs = Mapping[str, str]


def _command(inputs: Inputs) -> str:
    return inputs.get("command", "")


def _under_xvfb(inputs: Inputs) -> str:
    return "\n".join(
        f"xvfb-run --auto-servernum {line}" for line in inputs.get("run", "").splitlines() if line
    )


def _cargo(inputs: Inputs) -> str:
    toolchain = f"+{inputs['toolchain']}" if inputs.get("toolchain") else ""
    return " ".join(f"cargo {toolchain} {_command(inputs)} {inputs.get('args', '')}".split())


def _gradle(inputs: Inputs) -> str:
    return f"./gradlew {' '.join(inputs['arguments'].split())}" if inputs.get("arguments") else ""


def _apt_packages(inputs: Inputs) -> str:
    packages = " ".join(inputs.get("packages", "").replace(",", " ").replace("\\", " ").split())
    return packages and f"sudo apt-get update && sudo apt-get install --yes {packages}"


_SCRIPTS: Mapping[str, Callable[[Inputs], str]] = {
    "actions-rs/cargo": _cargo,
    "awalsh128/cache-apt-pkgs-action": _apt_packages,
    "coactions/setup-xvfb": _under_xvfb,
    "gabrielbb/xvfb-action": _under_xvfb,
    "gradle/gradle-build-action": _gradle,
    "nick-fields/retry": _command,
    "nick-invision/retry": _command,
    "wandalen/wretry.action": _command,
}
# The real ones install system packages, or serve GitHub's cache.
_NEVER_REAL = (
    "awalsh128/cache-apt-pkgs-action",
    "coactions/setup-xvfb",
    "gabrielbb/xvfb-action",
    "gradle/gradle-build-action",
)


@lru_cache(maxsize=1024)
def unwrap(step: StepDefinition) -> StepDefinition:
    if step.action not in _SCRIPTS:
        return step
    inputs = {name: to_text(value) for name, value in step.inputs.items()}
    if not (script := _SCRIPTS[step.action](inputs)):
        return step
    kept = {key: value for key, value in step.data.items() if key not in ("uses", "with")}
    rewritten = StepDefinition(
        {
            "name": f"Run {step.uses}",
            "timeout-minutes": inputs.get("timeout_minutes"),
            **kept,
            "run": script,
            "shell": inputs.get("shell", "bash"),
            "working-directory": inputs.get("working-directory") or inputs.get("build-root-directory") or ".",
        },
        step.read,
    )
    if step.action in _NEVER_REAL:
        return rewritten
    return replace(rewritten, real=replace(step, known_steps=(rewritten,)))
