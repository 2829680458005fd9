"""Who may start a search, and where a fork's code may run."""

from firstbad.action.plan import Plan, Reply
from firstbad.action.scene import Scene
from firstbad.github.connection import ApiError


def denial(scene: Scene, login: str) -> str | None:
    """Everyone may read a public repository, and triage may set labels, so neither is enough."""
    try:
        level = scene.api.permission(login)
    except ApiError as error:
        return f"The permission of `{login}` cannot be checked, so nothing is searched. {error}"
    return (
        None if level in ("admin", "write") else f"`{login}` has no write permission, which a search needs."
    )


def fork_refusal(scene: Scene, plan: Plan) -> Reply | None:
    runner, phase = scene.runner, scene.inputs.phase
    if plan.search is None or not plan.search.fork or phase in ("plan", "report"):
        return None
    if runner.self_hosted:
        why = "A self-hosted runner would keep whatever that code leaves behind."
        return _declined(why, "Run the bisect job on a GitHub-hosted runner.")
    own_job = phase != "all" and not (runner.job and runner.job == plan.planned_in)
    if own_job or runner.event_name == "pull_request":  # There a fork's token can only read.
        return None
    return _declined(
        f"This job, under `{runner.event_name}`, may hold a token that can write, and secrets.",
        "Use the reusable workflow, which runs tested code in a job of its own, or the label under `pull_request`.",
    )


def _declined(why: str, way: str) -> Reply:
    return Reply("Not searched: these commits come from a fork", (f"A search runs their code. {why}", way))
