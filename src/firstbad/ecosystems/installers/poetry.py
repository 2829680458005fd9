"""Poetry. Only `pyproject.toml` can name its index, so the scratch tree's copy is edited."""

import re
from functools import partial
from pathlib import Path

from firstbad.ecosystems.indexes.upstream import basic
from firstbad.ecosystems.installers import defaults, pip
from firstbad.ecosystems.installers.settings import InstallerSettings, variable_part
from firstbad.ecosystems.installers.uv import replace_quoted
from firstbad.ecosystems.parsing import array, table

_NAME = "firstbad"
_NAMES_PYPI = re.compile(r"""(?im)^((?:name|.*\bsource) *= *)["']pypi["']""")


def redirect(settings: InstallerSettings) -> dict[str, str]:
    for path in settings.files(r"(^|/)pyproject\.toml$"):
        # A lock file settles the versions, and an edit would put it out of date.
        is_locked = path.with_name("poetry.lock").relative_to(settings.tree).as_posix() in settings.paths
        if not is_locked and (table(settings.toml(path), "tool", "poetry") or "poetry" in settings.script):
            settings.edit(path, partial(_with_sources, settings, path))
    # Its environments are in its cache, under the project's path, which the next run may have too.
    return {"POETRY_CACHE_DIR": str(settings.private / "poetry")}


def _with_sources(settings: InstallerSettings, path: Path, text: str) -> str:
    sources = [table(each) for each in array(table(settings.toml(path), "tool", "poetry").get("source"))]
    routes = {
        url: pip.route(settings, url, _credentials(settings, str(source.get("name"))))
        for source in sources
        if isinstance(url := source.get("url"), str)
    }
    text, default = replace_quoted(routes, text), pip.route(settings, defaults.python_index())
    if any(str(source.get("name")).lower() == "pypi" for source in sources):
        url = f'\nurl = "{default}"'
        return _NAMES_PYPI.sub(lambda at: f'{at[1]}"{_NAME}"{url if at[1].startswith("name") else ""}', text)
    if any(source.get("priority", "primary") in ("primary", "default") for source in sources):
        return text
    return f'{text}\n[[tool.poetry.source]]\nname = "{_NAME}"\nurl = "{default}"\n'


def _credentials(settings: InstallerSettings, name: str) -> str:
    folders = (settings.config_home / "pypoetry", settings.home / "Library/Application Support/pypoetry")
    given = settings.env.get("POETRY_CONFIG_DIR")
    stored = (
        table(settings.toml(Path(each, "auth.toml")), "http-basic", name)
        for each in ([given] if given else folders)
    )
    found = next(filter(None, stored), {})
    user, password = (
        settings.env.get(f"POETRY_HTTP_BASIC_{variable_part(name)}_{part.upper()}")
        or str(found.get(part, ""))
        for part in ("username", "password")
    )
    return basic(user, password) if user or password else ""
