"""A job's `container:` and `services:`, fresh for each run."""

from firstbad.replay.services.containers import Containers
from firstbad.replay.services.running import RunningContainers

__all__ = ["Containers", "RunningContainers"]
