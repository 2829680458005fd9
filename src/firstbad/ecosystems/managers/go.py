import re

from firstbad.ecosystems.interface import DependencyFile, PackageManager, Versions


def _go_mod(text: str) -> Versions:
    text = re.sub(r"(?m)^(?:exclude|retract)[ \t]*+(?:\([^()]*+\)|.*)", "", text)
    pins = dict(re.findall(r"(?m)^(?:require)?[ \t]*+([\w.~/-]++)[ \t]++(v\d\S*+)[ \t]*+(?://.*)?$", text))
    replaced = re.findall(r"(?m)^(?:replace)?[ \t]*+([\w.~/-]++)[^=\n]*+=>[ \t]*+(\S.*)", text)
    return {**pins, **{name: target.partition(" //")[0].strip() for name, target in replaced}}.items()


MANAGER = PackageManager(
    files=(
        DependencyFile("go.mod", _go_mod),
        DependencyFile("go.sum", is_lock=True),
        DependencyFile("go.work"),
        DependencyFile("go.work.sum"),
    ),
    pin="go get {name}@{version}",
)
