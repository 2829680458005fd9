"""The steps that cannot work without a token or a key, which a replay has only if the user gives one."""

import re
from typing import NamedTuple

from firstbad.report.messages.plan import Advice, Decision, Handling, Why
from firstbad.workflow.expressions.template import references
from firstbad.workflow.plan.bound_step import BoundStep
from firstbad.workflow.steps.called_files import called_scripts
from firstbad.workflow.steps.commands import commands
from firstbad.workflow.steps.ranges import StepStage
from firstbad.workflow.syntax.model import StepDefinition

TOKEN = "GITHUB_TOKEN"
_CREDENTIAL = re.compile(r"(?i)(?:token|password|key|creds|credentials_json|secret(?:-?id)?)$")
# Their `action.yml` does not say that they need one.
_ACTIONS = re.compile(
    r"aws-actions/configure-aws-credentials|azure/login|google-github-actions/auth|hashicorp/vault-action"
    r"|zizmorcore/zizmor-action|wagoid/commitlint-github-action|nrwl/nx-set-shas|codspeedhq/action"
    r"|reviewdog/action-(?!setup)|dawidd6/action-download-artifact"
    r"|(?:github|super-linter)/super-linter(?![\w/]*@v[1-5]\b)"
)
_CALLS_API = re.compile(r"\bgithub\.(?:rest\.|(?:request|graphql|paginate)\()")
_MAY_NOT_RUN = re.compile(r"\b(?:if|try|catch|function|return(?! await| github))\b|=>")
_GH = re.compile(r"gh (?!-|version|help|config|completion|alias)")
_REJECTS_EMPTY_TOKEN = re.compile(r"zizmor(?!\S)")  # It does without one that is not set at all.
_TOKEN_IN_SCRIPT = re.compile(r"""G(?:H|ITHUB)_TOKEN=["']?[^\s"']""")
# These leave nothing that a test uses.
_NEEDLESS_GH = re.compile(r"gh (?:auth (?:login|status|setup-git)|attestation verify|cache |run cancel)")
_REGISTRY_LOGIN = re.compile(r"(?:docker|podman) login")
_PRINTS = re.compile(r"(?:echo|printf|set)\b(?!.*>)")


class Lack(NamedTuple):
    what: str  # A command or an action.
    name: str  # What to give with `--env`.


def secrets_in(value: object) -> list[tuple[str, str]]:
    """Each secret or variable that the YAML data reads, as its context and name."""
    paths = [("secrets", TOKEN) if path == ("github", "token") else path for path in references(value)]
    return sorted(
        (path[0], path[1].upper()) for path in paths if len(path) == 2 and path[0] in ("secrets", "vars")
    )


def decide_without_login(step: BoundStep) -> Decision | None:
    """Passes over a step that has no credential, and that a test can usually do without."""
    if step.stage is StepStage.TEST:
        return None
    work = [each for each in commands(step.script) if not _PRINTS.match(each)]
    if work and all(map(_NEEDLESS_GH.match, work)) and not _gh_has_token(step):
        return Decision(Handling.PASSED_OVER, Why.NO_CREDENTIAL, work[0], Advice.ENV)
    is_login = step.definition.action == "docker/login-action" or (
        work and all(map(_REGISTRY_LOGIN.match, work))
    )
    if is_login and _secrets(step) and not any(_is_given(step, name) for name in _secrets(step)):
        what = step.definition.action or work[0]
        return Decision(Handling.PASSED_OVER, Why.NO_CREDENTIAL, what, Advice.ENV, doubt=True)
    return None


def lacking_credential(step: BoundStep, sure: StepDefinition) -> Lack | None:
    """One without which the step is sure to fail. `sure` has the lines that are sure to run."""
    for link in step.chain:
        if link.action and link.action.source and not link.has_stand_in and _action_lacks(link):
            empty = (name for name in _secrets(link) if not _is_given(link, name))
            return Lack(link.definition.action, max(empty, key=_looks_secret, default=TOKEN))
    script = "\n".join([sure.run, *(each.text for each in called_scripts(sure))])
    command = next(filter(_GH.match, commands(script)), None)
    if command and not (_gh_has_token(step) or _TOKEN_IN_SCRIPT.search(script)):
        return Lack(command, "GH_TOKEN")
    command = next(filter(_REJECTS_EMPTY_TOKEN.match, commands(script)), None)
    name = next((name for name in ("GH_TOKEN", TOKEN) if step.env.get(name) == ""), None)
    return Lack(command, name) if command and name and not _is_given(step, name) else None


def _action_lacks(step: BoundStep) -> bool:
    assert step.action
    inputs, name = step.action_inputs, step.definition.action
    for required in step.action.required:
        if not inputs.get(required) and secrets_in(step.definition.inputs.get(required)):
            return True
    call = name == "actions/github-script" and _CALLS_API.search(inputs.get("script", ""))
    calls_api = call and not _MAY_NOT_RUN.search(call.string[: call.start()])
    is_known = _ACTIONS.match(step.definition.uses.lower()) or calls_api
    settings = inputs | step.env | dict(step.scope.contexts["secrets"])
    has_one = any(text and _looks_secret(key) for key, text in settings.items())
    return bool(is_known) and not has_one and inputs.get("reporter") != "local"


def _gh_has_token(step: BoundStep) -> bool:
    """An earlier step may have logged in with any token that the user gave."""
    given = any("TOKEN" in name.upper() for name in step.scope.contexts["secrets"])
    return given or any(step.env.get(name) for name in ("GH_TOKEN", TOKEN))


def _looks_secret(name: str) -> bool:
    return bool(_CREDENTIAL.search(name))


def _is_given(step: BoundStep, name: str) -> bool:
    return name in map(str.upper, step.scope.contexts["secrets"])


def _secrets(step: BoundStep) -> list[str]:
    read = secrets_in([link.definition.data for link in step.chain])
    return [name for context, name in read if context == "secrets"]
