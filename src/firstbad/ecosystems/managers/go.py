import re
from collections.abc import Set

from firstbad.ecosystems.interface import DependencyFile, PackageManager, Versions
from firstbad.ecosystems.moving_back.interface import ChangedFile, Mover, Texts

_REQUIRE = re.compile(r"(?m)^(?:require)?[ \t]*+([\w.~/-]++)[ \t]++(v\d\S*+)([ \t]*+(?://.*)?)$\n?")
_NOT_REQUIRED = re.compile(r"(?m)^((?:exclude|retract)[ \t]*+(?:\([^()]*+\)|.*))")


def _go_mod(text: str) -> Versions:
    text = _NOT_REQUIRED.sub("", text)
    pins = {line[1]: line[2] for line in _REQUIRE.finditer(text)}
    replaced = re.findall(r"(?m)^(?:replace)?[ \t]*+([\w.~/-]++)[^=\n]*+=>[ \t]*+(\S.*)", text)
    return {**pins, **{name: target.partition(" //")[0].strip() for name, target in replaced}}.items()


def _move_back_in_go_mod(file: ChangedFile) -> Mover:
    old, new = (
        {it[1]: it for it in _REQUIRE.finditer(_NOT_REQUIRED.sub("", text))} for text in (file.old, file.new)
    )
    direct = {name for side in (old, new) for name, line in side.items() if "indirect" not in line[3]}
    indirect = {*old, *new} - direct
    # One that was dropped does no harm when it is listed again, and an old release may need it.
    dropped = indirect - new.keys()

    def rewrite(back: Set[str], _: Texts) -> str:
        def moved(line: re.Match[str]) -> str:
            if line[1] not in back:
                return line[0]
            return (
                line[0].replace(line[2] + line[3], old[line[1]][2] + old[line[1]][3])
                if line[1] in old
                else ""
            )

        parts = _NOT_REQUIRED.split(file.new)
        parts[::2] = (_REQUIRE.sub(moved, part) for part in parts[::2])
        again = sorted(dropped | (old.keys() - new.keys()) & back)
        return "".join((*parts, *(f"\nrequire {name} {old[name][2]}{old[name][3]}\n" for name in again)))

    # go.mod does not say what needs which module. An added one is the last that can go.
    added = indirect - old.keys()
    return Mover(
        rewrite, dropped, needs={name: indirect if name in direct else added for name in {*new} - added}
    )


def _move_back_in_go_sum(file: ChangedFile) -> Mover:
    """Sums that nothing needs are ignored, so those of both commits serve every mix."""
    both = "".join(f"{line}\n" for line in sorted({*file.old.splitlines(), *file.new.splitlines()}))
    return Mover(lambda back, _: both)


MANAGER = PackageManager(
    files=(
        DependencyFile("go.mod", _go_mod, move_back=_move_back_in_go_mod),
        DependencyFile("go.sum", is_lock=True, move_back=_move_back_in_go_sum),
        DependencyFile("go.work"),
        DependencyFile("go.work.sum"),
    ),
    conflict=re.compile(r"updates to go\.mod needed|missing go\.sum entry|inconsistent vendoring"),
    pin="go get {name}@{version}",
)
