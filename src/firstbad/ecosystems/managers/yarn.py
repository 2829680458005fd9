from firstbad.ecosystems.interface import DependencyFile, PackageManager
from firstbad.ecosystems.managers.npm import NODE_MODULES
from firstbad.ecosystems.parsing import matches

_lock = matches(r'^"?(@?[^@\s"]++)@.*:[ \t]*+\n++[ \t]++version:? "?([^\s"]++)')

MANAGER = PackageManager(
    files=(
        DependencyFile("yarn.lock", _lock, is_lock=True, install_line="yarn install"),
        DependencyFile(".yarnrc"),
        DependencyFile(".yarnrc.yml"),
    ),
    installs=r"yarn( install| --\S+|\s*($|[;&|]))",
    folder=NODE_MODULES,
    makes_folder=r"yarn install\b",
    pin="yarn add --exact {name}@{version}",
    rank=3,
)
