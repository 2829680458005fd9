"""A job's `container:` and `services:`, fresh for each run."""

from firstbad.probe.services.containers import Containers
from firstbad.probe.services.started import Started

__all__ = ["Containers", "Started"]
