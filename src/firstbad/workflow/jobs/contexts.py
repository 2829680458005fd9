"""The contexts that a whole run starts with, and the variables that the runner makes of them."""

from collections.abc import Mapping
from typing import Any

from firstbad.workflow.expressions.evaluate import Scope
from firstbad.workflow.expressions.values import ExactNames, Untrusted, is_primitive, to_text, untrusted
from firstbad.workflow.jobs.runners import this_architecture
from firstbad.workflow.syntax.model import Workflow, listed, mapping

_NOT_EXPORTED = ("token", "secret_source", "repositoryurl")


def run_scope(workflow: Workflow, system: str, github: Mapping[str, Any], given: Mapping[str, str]) -> Scope:
    """`github` is what is known of the real run; `given` stands in for its secrets and variables."""
    context = _github(workflow, github) | untrusted({name: item for name, item in github.items() if item})
    context["token"] = given.get("GITHUB_TOKEN", "")
    context["base_ref"] = given.get("GITHUB_BASE_REF", context["base_ref"])
    context["event"] = _event(workflow, context)
    declared = workflow.triggers.get(context["event_name"], {})
    return Scope(
        {
            "github": context,
            "inputs": typed_inputs(declared, mapping(context["event"].get("inputs"))),
            "secrets": given,
            "vars": given,
            "runner": {
                "os": system,
                "arch": this_architecture(),
                "name": "firstbad",
                "environment": "github-hosted",
            },
            "job": {"status": "success"},
            "env": ExactNames(),
            **{name: {} for name in ("matrix", "strategy", "needs", "steps", "jobs")},
        }
    )


def _github(workflow: Workflow, known: Mapping[str, Any]) -> dict[str, Any]:
    events = ("push", "schedule", "pull_request", "workflow_dispatch", *workflow.triggers, "push")
    event = next((name for name in events if name in workflow.triggers), "push")
    ref = known.get("ref") or f"refs/heads/{known.get('ref_name') or _usual_branch(workflow)}"
    repository = known.get("repository") or "local/repository"
    return {
        "event_name": event,
        "event": {},
        "ref": Untrusted(ref),
        "ref_name": Untrusted(ref.split("/", 2)[-1]),
        "ref_type": "tag" if ref.startswith("refs/tags/") else "branch",
        "head_ref": "",
        "base_ref": "",
        "repository": repository,
        "repository_owner": repository.partition("/")[0],
        "server_url": "https://github.com",
        "api_url": "https://api.github.com",
        "graphql_url": "https://api.github.com/graphql",
        "workflow": workflow.name,
        "workflow_ref": Untrusted(f"{repository}/{workflow.path}@{ref}"),
        "ref_protected": False,
        **dict.fromkeys(("actor", "triggering_actor"), "firstbad"),
        **dict.fromkeys(("run_id", "run_number", "run_attempt"), "1"),
    }


def _usual_branch(workflow: Workflow) -> str:
    branches = map(to_text, listed(workflow.triggers.get("push", {}).get("branches")))
    return next((name for name in branches if not set(name) & set("*?[!+")), "main")


def _event(workflow: Workflow, github: Mapping[str, Any]) -> dict[str, Any]:
    """The payload, with what nearly every event says of the repository."""
    event, (owner, _, name) = mapping(github["event"]), github["repository"].partition("/")
    repository = {
        "full_name": github["repository"],
        "name": name,
        "owner": {"login": owner},
        "default_branch": _usual_branch(workflow),
    }
    push: dict[str, Any] = {"ref": github["ref"]} if github["event_name"] == "push" else {}
    if github["base_ref"]:
        push["pull_request"] = {"base": {"ref": github["base_ref"], "sha": f"origin/{github['base_ref']}"}}
    return {**push, **event, "repository": repository | dict(mapping(event.get("repository")))}


def typed_inputs(trigger: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """A workflow's inputs: those given, else their defaults, each of its declared type."""
    inputs = {name.lower(): value for name, value in given.items()}
    for name, spec in mapping(trigger.get("inputs")).items():
        kind = mapping(spec).get("type")
        value = inputs.get(name.lower(), mapping(spec).get("default"))
        if kind == "boolean":
            value = to_text(value).lower() == "true"
        inputs[name.lower()] = (
            (value or 0) if kind == "number" else value if kind == "boolean" else to_text(value)
        )
    return inputs


def runner_variables(scope: Scope) -> dict[str, str]:
    return {
        f"{context}_{name}".upper(): to_text(value)
        for context in ("github", "runner")
        for name, value in scope.contexts[context].items()
        if is_primitive(value) and name not in _NOT_EXPORTED
    } | {"GITHUB_ACTIONS": "true"}
