from firstbad.ecosystems.interface import DependencyFile, PackageManager
from firstbad.ecosystems.parsing import matches

MANAGER = PackageManager(
    files=(
        DependencyFile("Gemfile", pattern=r"\.gemspec$"),
        DependencyFile("Gemfile.lock", matches(r"^    ([\w.-]++) \(([^()\s]++)\)"), is_lock=True),
    ),
    installs="bundle install",
)
