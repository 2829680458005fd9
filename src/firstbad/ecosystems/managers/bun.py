from firstbad.ecosystems.interface import DependencyFile, PackageManager, Versions
from firstbad.ecosystems.managers.npm import NODE_MODULES
from firstbad.ecosystems.parsing import array, json_object, table


def _lock(text: str) -> Versions:
    entries = (str(entry[0]) for entry in table(json_object(text), "packages").values() if array(entry))
    return (entry.rpartition("@")[::2] for entry in entries)


MANAGER = PackageManager(
    files=(
        DependencyFile("bun.lock", _lock, is_lock=True, install_line="bun install"),
        DependencyFile("bun.lockb", is_lock=True),
    ),
    installs="bun install",
    folder=NODE_MODULES,
    makes_folder=r"bun install\b",
    pin="bun add --exact {name}@{version}",
)
