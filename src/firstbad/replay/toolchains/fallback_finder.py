"""Copied into a private Python, to import as a last resort what the machine's own Python has.

On `sys.path`, pip would count those packages as installed, and uninstall one to upgrade it.
"""

import importlib.machinery
import sys


class FallbackFinder:
    def __init__(self, folders: "list[str]") -> None:
        self.folders = folders

    def find_spec(self, name: str, path: object = None, target: object = None) -> object:
        return None if path else importlib.machinery.PathFinder.find_spec(name, self.folders)

    def find_distributions(self, context: object = None) -> object:
        """Installers name the folders that they search, and so find nothing here."""
        from importlib import metadata

        if getattr(context, "path", sys.path) is not sys.path:
            return ()
        ours = metadata.DistributionFinder.Context(name=getattr(context, "name", None), path=self.folders)
        return metadata.MetadataPathFinder.find_distributions(ours)
