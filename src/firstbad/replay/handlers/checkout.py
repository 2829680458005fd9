"""Stands in for `actions/checkout`. The commit under test is there already; other checkouts are made."""

import shlex
from collections.abc import Iterator

from firstbad.replay.handlers.base import Handler
from firstbad.replay.running_job import RunningJob
from firstbad.report.messages.plan import Decision, Handling, Why
from firstbad.report.reasons.replay import JobSkip
from firstbad.sandbox.shell import posix_shell
from firstbad.workflow.plan.bound_step import BoundStep, StepResult
from firstbad.workflow.plan.job_plan import TREE, JobPlan, PlannedStep
from firstbad.workflow.plan.shell_text import IN_WORKSPACE, exports
from firstbad.workflow.steps.actions import is_checkout
from firstbad.workflow.steps.checkouts import Checkout, read_checkout

_FETCH = """\
mkdir -p "$CHECKOUT_PATH" && cd "$CHECKOUT_PATH" && git init -q .
git -c 'credential.helper=!f() { echo username=x-access-token; echo "password=$CHECKOUT_TOKEN"; }; f' \\
  fetch -q $CHECKOUT_DEPTH -- "$CHECKOUT_FROM" "${CHECKOUT_REF:-HEAD}"
git checkout -q --force --detach FETCH_HEAD
[ -z "$CHECKOUT_SUBMODULES" ] ||
  git -c "remote.origin.url=$CHECKOUT_FROM" submodule -q update --init --recursive"""
_COPY = """\
commit() { git -C "$CHECKOUT_FROM" rev-parse -q --verify --end-of-options "$1^{commit}"; }
wanted=$(commit "${CHECKOUT_REF:-HEAD}" || commit "origin/${CHECKOUT_REF#refs/heads/}")
git clone -q --shared --no-checkout "$CHECKOUT_FROM" "$CHECKOUT_PATH"
git -C "$CHECKOUT_PATH" checkout -q --detach "$wanted\""""


class CheckoutHandler(Handler):
    def matches(self, step: BoundStep) -> bool:
        return is_checkout(step.definition)

    def decision(self, step: BoundStep) -> Decision:
        return Decision(Handling.PROVIDED, Why.CHECKOUT)

    def run(self, step: BoundStep, job: RunningJob) -> StepResult:
        checkout = read_checkout(step.inputs, step.scope)
        if checkout.path != job.setup.checkout_path:
            script, variables = _script(checkout, step, str(job.run.tree))
            env = job.environment(step) | variables
            if job.run.execute([posix_shell(), "-ec", script], cwd=job.setup.workspace, env=env).code != 0:
                raise JobSkip.NO_CHECKOUT.reason(step=step.label, what=checkout.repository or checkout.ref)
        return StepResult(outputs={"commit": job.run.sha})

    def shell_lines(self, planned: PlannedStep, job: JobPlan, hangs: bool, judge: str) -> Iterator[str]:
        checkout = read_checkout(planned.step.inputs, planned.step.scope)
        if checkout.is_outside:
            yield "exit 125"
        elif checkout.path != job.checkout.path:
            script, variables = _script(checkout, planned.step, TREE)
            yield from ["(", *exports(variables), f"{IN_WORKSPACE} || exit"]
            # In the user's own checkout, a folder that is there already is theirs.
            yield '[ "$PWD" != "$origin" ] || [ ! -e "$CHECKOUT_PATH" ] || exit 0'
            yield from [f"sh -ec {shlex.quote(script)}", ") || exit 125"]


def _script(checkout: Checkout, step: BoundStep, tree: str) -> tuple[str, dict[str, str]]:
    """Shell text that makes the checkout when run in the workspace, and its variables."""
    inputs = checkout.inputs
    server = inputs.get("github-server-url") or step.scope.contexts["github"]["server_url"]
    return _FETCH if checkout.repository else _COPY, {
        "CHECKOUT_FROM": f"{server}/{checkout.repository}" if checkout.repository else tree,
        "CHECKOUT_PATH": f"./{checkout.path}",
        "CHECKOUT_REF": checkout.ref,
        "CHECKOUT_DEPTH": "--tags" if inputs.get("fetch-depth") == "0" else "--depth=1",
        "CHECKOUT_SUBMODULES": "" if inputs.get("submodules", "false") == "false" else "yes",
        "CHECKOUT_TOKEN": inputs.get("token", ""),
        "GIT_TERMINAL_PROMPT": "0",
    }
