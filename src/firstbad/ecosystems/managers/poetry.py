from firstbad.ecosystems.interface import DependencyFile, PackageManager
from firstbad.ecosystems.managers.pip import VIRTUAL_ENVIRONMENT
from firstbad.ecosystems.parsing import toml_lock

MANAGER = PackageManager(
    files=(DependencyFile("poetry.lock", toml_lock, is_lock=True),),
    installs="poetry install",
    folder=VIRTUAL_ENVIRONMENT,
    pin="poetry add {name}=={version}",
    rank=2,
)
