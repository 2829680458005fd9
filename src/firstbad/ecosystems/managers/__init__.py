"""One file for each package manager, which sets `MANAGER`. No list names them."""

import importlib
import pkgutil
from functools import cache

from firstbad.ecosystems.interface import PackageManager


@cache
def all_managers() -> list[PackageManager]:
    modules = (
        importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)
    )
    return sorted((module.MANAGER for module in modules), key=lambda manager: manager.rank)
