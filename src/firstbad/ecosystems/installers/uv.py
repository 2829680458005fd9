"""uv. It reads none of pip's settings."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from firstbad.ecosystems.indexes.upstream import basic
from firstbad.ecosystems.installers import defaults, pip
from firstbad.ecosystems.installers.settings import ADDRESS, InstallerSettings, variable_part
from firstbad.ecosystems.parsing import array, table

_VARIABLES = ("UV_INDEX", "UV_EXTRA_INDEX_URL", "UV_DEFAULT_INDEX", "UV_INDEX_URL")
_LOCKED_FROM = re.compile(r'(\b(?:registry|index) = ")(https?://[^"]+)')


class UvIndex(NamedTuple):
    url: str
    name: str = ""
    is_default: bool = False
    is_explicit: bool = False  # Only for the packages that name it.


def redirect(settings: InstallerSettings) -> dict[str, str]:
    known: dict[str, str] = {}  # By the address as a lock file has it.

    def route(index: UvIndex) -> str:
        user, password = (
            settings.env.get(f"UV_INDEX_{variable_part(index.name)}_{part}", "")
            for part in ("USERNAME", "PASSWORD")
        )
        routed = pip.route(settings, index.url, basic(user, password) if user or password else "")
        known.setdefault(re.sub(r"//[^/]*@", "//", index.url).rstrip("/"), routed)
        return routed

    env = {
        name: " ".join(_written(index, route(index)) for index in map(_parsed, settings.given[name].split()))
        for name in _VARIABLES
        if settings.given.get(name)
    }
    for path in settings.files(r"(^|/)(uv|pyproject)\.toml$"):
        routes = {index.url: route(index) for index in _indexes(settings, path)}
        settings.edit(path, partial(replace_quoted, routes))
    project, user = _project_indexes(settings), _user_indexes(settings)
    outside = user if settings.may_edit else [*project, *user]
    if extra := [
        _written(index, route(index)) for index in outside if not (index.is_default or index.is_explicit)
    ]:
        env["UV_INDEX"] = " ".join((*env.get("UV_INDEX", "").split(), *extra))
    if not env.keys() & {"UV_DEFAULT_INDEX", "UV_INDEX_URL"}:
        default = next((index for index in (*project, *user) if index.is_default), None)
        if not (default in project and settings.may_edit):
            env["UV_INDEX_URL"] = route(
                default or UvIndex(_of_requirements(settings) or defaults.python_index())
            )
    # A lock file from another index would count as out of date.
    for path in settings.files(r"(^|/)uv\.lock$"):
        settings.edit(path, partial(_LOCKED_FROM.sub, lambda at: at[1] + known.get(at[2].rstrip("/"), at[2])))
    if not settings.may_edit and any(settings.files(r"(^|/)uv\.lock$")):
        return {}
    return env | {"UV_CACHE_DIR": str(settings.cache / "uv")}


def replace_quoted(routes: dict[str, str], text: str) -> str:
    for url, routed in routes.items():
        text = text.replace(f'"{url}"', f'"{routed}"').replace(f"'{url}'", f"'{routed}'")
    return text


def _parsed(word: str) -> UvIndex:
    named = re.fullmatch(r"([\w.-]+)=(.+)", word)
    return UvIndex(named[2], named[1]) if named else UvIndex(word)


def _written(index: UvIndex, url: str) -> str:
    return f"{index.name}={url}" if index.name else url


def _of_requirements(settings: InstallerSettings) -> str:
    """A variable would win over the index that a requirements file names."""
    for name in re.findall(r"(?:-r|--requirements?|\bsync)[ =\0]+([\w./-]+)", settings.script):
        if found := re.search(rf"(?m)^(?:--index-url|-i)[ =]+({ADDRESS})", settings.read(name)):
            return found[1]
    return ""


def _project_indexes(settings: InstallerSettings) -> list[UvIndex]:
    files = (folder / name for folder in settings.folders for name in ("uv.toml", "pyproject.toml"))
    return next(filter(None, (list(_indexes(settings, path)) for path in files)), [])


def _user_indexes(settings: InstallerSettings) -> list[UvIndex]:
    option = re.search(r"--config-file[ =\0]+([^\s\0;&|]+)", settings.script)
    if named := option[1] if option else settings.env.get("UV_CONFIG_FILE"):
        return list(_indexes(settings, Path(named)))
    if settings.env.get("UV_NO_CONFIG") or "--no-config" in settings.script:
        return []
    folders = (settings.config_home, Path(settings.env.get("XDG_CONFIG_DIRS") or "/etc/xdg"), Path("/etc"))
    return [index for folder in folders for index in _indexes(settings, folder / "uv/uv.toml")]


def _indexes(settings: InstallerSettings, path: Path) -> Iterator[UvIndex]:
    data: dict[str, Any] = settings.toml(path)
    data = table(data, "tool", "uv") if path.name == "pyproject.toml" else data
    for entry in map(table, array(data.get("index"))):
        if isinstance(url := entry.get("url"), str) and entry.get("format") != "flat":
            yield UvIndex(
                url, str(entry.get("name", "")), bool(entry.get("default")), bool(entry.get("explicit"))
            )
    for part in (table(data, "pip"), data):
        if isinstance(url := part.get("index-url"), str):
            yield UvIndex(url, is_default=True)
        yield from (UvIndex(url) for url in array(part.get("extra-index-url")) if isinstance(url, str))
