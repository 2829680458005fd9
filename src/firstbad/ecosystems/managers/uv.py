from firstbad.ecosystems.interface import DependencyFile, PackageManager
from firstbad.ecosystems.managers.pip import VIRTUAL_ENVIRONMENT
from firstbad.ecosystems.parsing import toml_lock

MANAGER = PackageManager(
    files=(DependencyFile("uv.lock", toml_lock, is_lock=True, install_line="uv sync"),),
    installs="uv (sync|run)",
    folder=VIRTUAL_ENVIRONMENT,
    makes_folder=r"uv sync\b",
    pin="uv lock --upgrade-package {name}=={version}",
    rank=1,
)
