"""Stand-ins for set-up actions, and the new machine on which a job expects to start."""

from firstbad.probe.toolchains.catalog import ignores_inputs, provides, version_files
from firstbad.probe.toolchains.step import Provided
from firstbad.probe.toolchains.toolbox import Toolbox

__all__ = ["Provided", "Toolbox", "ignores_inputs", "provides", "version_files"]
