from firstbad.ecosystems.interface import DependencyFile, PackageManager
from firstbad.ecosystems.managers.npm import NODE_MODULES
from firstbad.ecosystems.parsing import matches

_lock = matches(r"^  '?/?((?:@[\w.-]++/)?[\w.-]++)[@/](\d[\w.+-]*?)(?:[(_].*)?'?:(?: \{\})?[ \t]*+$")

MANAGER = PackageManager(
    files=(
        DependencyFile("pnpm-lock.yaml", _lock, is_lock=True, install_line="pnpm install --frozen-lockfile"),
        DependencyFile("pnpm-workspace.yaml"),
    ),
    installs="pnpm (i|install)",
    folder=NODE_MODULES,
    makes_folder=r"pnpm (i|install)\b",
    pin="pnpm add --save-exact {name}@{version}",
    rank=2,
)
