from firstbad.ecosystems.interface import DependencyFile, PackageManager
from firstbad.ecosystems.managers.pip import VIRTUAL_ENVIRONMENT
from firstbad.ecosystems.parsing import toml_lock

MANAGER = PackageManager(
    files=(DependencyFile("pdm.lock", toml_lock, is_lock=True),),
    installs="pdm (install|sync)",
    folder=VIRTUAL_ENVIRONMENT,
    pin="pdm add {name}=={version}",
    rank=3,
)
