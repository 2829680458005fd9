"""Why a job's containers failed one run."""

from firstbad.errors import Cause, Untestable
from firstbad.report.messages.containers import title


def did_not_start(why: str) -> Untestable:
    return Untestable(f"the job's containers did not start: {why}", Cause.SERVICE)


def start_timed_out() -> Untestable:
    return Untestable("time ran out while the job's containers were starting", Cause.SERVICE)


def not_healthy(name: str, image: str, running: bool, log: str) -> Untestable:
    problem = "did not become healthy" if running else "stopped"
    last = log.rpartition("\n")[2][:200] or "it wrote nothing"
    return Untestable(f"the {title(name)} ({image}) {problem}: {last}", Cause.SERVICE)


def port_not_free(name: str, port: int, error: OSError) -> Untestable:
    return Untestable(f"port {port} for the {title(name)} is not free: {error.strerror}", Cause.SERVICE)


def exec_failed(why: str = "its output ended while it was still running") -> Untestable:
    return Untestable(f"the job container could not run a step: {why}", Cause.SERVICE)


def action_did_not_run(why: str) -> Untestable:
    return Untestable(f"a Docker action's container did not run: {why}", Cause.SERVICE)


def not_built(why: str | None) -> Untestable:
    return Untestable(f"a Docker action's image was not built: {(why or 'time ran out')[:300]}", Cause.SET_UP)


def mount_replaced(place: str) -> Untestable:
    return Untestable(f"an earlier step replaced the folder for {place} with a link", Cause.SET_UP)
