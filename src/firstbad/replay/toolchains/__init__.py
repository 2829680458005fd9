"""Stand-ins for set-up actions, and the new machine on which a job expects to start."""

from firstbad.replay.toolchains.catalog import ignores_inputs, provides, version_files
from firstbad.replay.toolchains.step import Provided
from firstbad.replay.toolchains.toolbox import Toolbox

__all__ = ["Provided", "Toolbox", "ignores_inputs", "provides", "version_files"]
