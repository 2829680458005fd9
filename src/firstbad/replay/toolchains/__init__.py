"""Stand-ins for set-up actions, and the new machine on which a job expects to start."""

from firstbad.replay.toolchains.catalog import (
    ignores_inputs,
    lacking,
    provides,
    runs_real_first,
    version_files,
)
from firstbad.replay.toolchains.provider import Toolchains
from firstbad.replay.toolchains.setup_step import Provided

__all__ = [
    "Provided",
    "Toolchains",
    "ignores_inputs",
    "lacking",
    "provides",
    "runs_real_first",
    "version_files",
]
