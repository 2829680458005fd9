import tomllib

from firstbad.ecosystems.interface import DependencyFile, PackageManager, Versions
from firstbad.ecosystems.parsing import constraints, table, toml_lock


def _manifest(text: str) -> Versions:
    data = tomllib.loads(text)
    for scope in (data, table(data, "workspace"), *table(data, "target").values()):
        for group in ("dependencies", "dev-dependencies", "build-dependencies"):
            yield from constraints(table(scope, group))


MANAGER = PackageManager(
    files=(DependencyFile("Cargo.toml", _manifest), DependencyFile("Cargo.lock", toml_lock, is_lock=True)),
    pin="cargo update {name} --precise {version}",
)
