from firstbad.ecosystems.interface import DependencyFile, PackageManager, Versions
from firstbad.ecosystems.managers.pip import VIRTUAL_ENVIRONMENT
from firstbad.ecosystems.parsing import constraints, json_object, table


def _lock(text: str) -> Versions:
    groups = (table(group) for name, group in json_object(text).items() if name != "_meta")
    return (
        (name, str(pin).removeprefix("==")) for group in groups for name, pin in constraints(group) if pin
    )


MANAGER = PackageManager(
    files=(DependencyFile("Pipfile"), DependencyFile("Pipfile.lock", _lock, is_lock=True)),
    installs="pipenv (install|sync)",
    folder=VIRTUAL_ENVIRONMENT,
    pin="pipenv install {name}=={version}",
    rank=4,
)
