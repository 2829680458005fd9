"""A job's `container:` and `services:`, fresh for each run. The only code that speaks to a Docker engine."""

from firstbad.replay.services.containers import Containers, RunningContainers

__all__ = ["Containers", "RunningContainers"]
