from firstbad.ecosystems.interface import DependencyFile, PackageManager
from firstbad.ecosystems.parsing import matches

_pom = matches(r"<artifactId>([^<>]++)</artifactId>\s*+<version>([^<>]++)</version>")

MANAGER = PackageManager(files=(DependencyFile("pom.xml", _pom),))
