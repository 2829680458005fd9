"""A job's `container:` and `services:`, fresh for each run."""

from firstbad.replay.services.containers import Containers
from firstbad.replay.services.started import Started

__all__ = ["Containers", "Started"]
