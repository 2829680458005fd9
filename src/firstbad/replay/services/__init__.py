"""A job's `container:`, `services:` and Docker actions. The only code that speaks to a Docker engine."""

from firstbad.replay.services.containers import (
    Containers,
    RunningContainers,
    engine_problem,
    run_action_container,
)
from firstbad.replay.services.definition import ActionContainer

__all__ = ["ActionContainer", "Containers", "RunningContainers", "engine_problem", "run_action_container"]
