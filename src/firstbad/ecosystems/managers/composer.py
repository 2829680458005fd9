from firstbad.ecosystems.interface import DependencyFile, PackageManager, Versions
from firstbad.ecosystems.parsing import array, json_object, table


def _lock(text: str) -> Versions:
    data = json_object(text)
    entries = map(table, array(data.get("packages")) + array(data.get("packages-dev")))
    return ((entry.get("name"), entry.get("version")) for entry in entries)


MANAGER = PackageManager(
    files=(DependencyFile("composer.json"), DependencyFile("composer.lock", _lock, is_lock=True)),
    installs="composer install",
    pin="composer require {name}:{version}",
)
