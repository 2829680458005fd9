from firstbad.ecosystems.interface import DependencyFile, PackageManager
from firstbad.ecosystems.parsing import matches

MANAGER = PackageManager(
    files=(
        DependencyFile("gradle.lockfile", matches(r"^([\w.-]++:[\w.-]++):([^=\s]++)="), is_lock=True),
        DependencyFile("build.gradle", pattern=r"(^|/)(build|settings)\.gradle(\.kts)?$"),
        DependencyFile("libs.versions.toml"),
    )
)
