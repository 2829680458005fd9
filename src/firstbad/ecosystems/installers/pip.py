"""pip, and with it tox, nox and `python -m build`, which hand pip's variables on."""

import configparser
import contextlib
import os
import re
from pathlib import Path
from urllib.parse import urlsplit

from firstbad.ecosystems.indexes.upstream import Tls, Upstream
from firstbad.ecosystems.installers import defaults
from firstbad.ecosystems.installers.settings import ADDRESS, InstallerSettings
from firstbad.packages import PYPI

REQUIREMENTS = r"(^|/)([^/]*(requirements|constraints)[^/]*|requirements/[^/]+)\.(txt|in)$"
NAMES_AN_INDEX = rf"{REQUIREMENTS}|(^|/)(tox\.(ini|toml)|noxfile\.py|makefile|justfile)$|\.sh$"
_OPTION = re.compile(
    r"((?:--(?:extra-)?index-url|--(?:default-)?index|(?<![\w-])-i|\b(?:PIP|UV)_(?:EXTRA_|DEFAULT_)?INDEX(?:_URL)?)"
    rf"[ \t\0=\"',]+(?:[\w-]+=)?)({ADDRESS})"
)
_SET_BY_SCRIPT = re.compile(rf"\bconfig\b[^\n;&|]* set +(?:global|install)\.([\w-]+) +[\"']?({ADDRESS})")


def redirect(settings: InstallerSettings) -> dict[str, str]:
    config = _config(settings)
    main = config.get("index-url") or defaults.python_index()
    env = {"PIP_INDEX_URL": route(settings, main)}
    if extra := config.get("extra-index-url", "").split():
        env["PIP_EXTRA_INDEX_URL"] = " ".join(_route_extra(settings, url, main) for url in extra)
    return env | {"PIP_CACHE_DIR": str(settings.cache / "pip"), "PIP_DISABLE_PIP_VERSION_CHECK": "1"}


def redirect_options(settings: InstallerSettings, text: str) -> str:
    """uv spells these options as pip does."""

    def routed(found: re.Match[str]) -> str:
        if found[1].startswith(("-i", "--index ", "--index=")):  # Other programs have these too.
            command = re.split(r"(?<!\\)\n|[;&|]", text[max(found.start() - 2000, 0) : found.start()])[-1]
            if command.strip() and not re.search(r"(?i)\b(pip[\d.x]*|uvx?|deps)\b", command):
                return found[0]
        return found[1] + route(settings, found[2])

    return _OPTION.sub(routed, text)


def route(settings: InstallerSettings, url: str, authorization: str = "") -> str:
    return settings.route(PYPI, url, authorization, tls_for(settings, url))


def _route_extra(settings: InstallerSettings, url: str, main: str) -> str:
    """A mirror in a folder would offer today's releases. They go by their dates in the main index."""
    dated = settings.upstream(PYPI, main, "", tls_for(settings, main))
    if url.startswith("file:///") and dated and settings.user is None:
        return settings.view.address_of(Upstream(PYPI, url.rstrip("/") + "/", dated_by=dated))
    return route(settings, url)


def tls_for(settings: InstallerSettings, url: str) -> Tls:
    config, env = _config(settings), settings.env
    trusted = [*config.get("trusted-host", "").split(), *env.get("UV_INSECURE_HOST", "").split()]
    trusted += re.findall(r"--(?:trusted|allow-insecure)-host[ =\0]+([\w.:-]+)", settings.script)
    host = ""
    with contextlib.suppress(ValueError):
        host = urlsplit(url).netloc.rpartition("@")[2]
    authorities = config.get("cert") or env.get("REQUESTS_CA_BUNDLE") or env.get("SSL_CERT_FILE", "")
    client = config.get("client-cert") or env.get("SSL_CLIENT_CERT", "")
    client = client if client and settings.read(client) else ""
    return Tls(authorities, client, not {host, host.partition(":")[0]} & set(trusted))


def _config(settings: InstallerSettings) -> dict[str, str]:
    """In pip's own order: the files, a command's section over the global one, and then the variables."""
    sections: dict[str, dict[str, str]] = {"global": {}, "install": {}}
    for path in _config_files(settings):
        parser = configparser.RawConfigParser(strict=False)
        with contextlib.suppress(configparser.Error):
            parser.read_string(settings.read(path))
        for name in sections.keys() & parser.sections():
            sections[name] |= {
                key.replace("_", "-").removeprefix("--"): text for key, text in parser.items(name)
            }
    variables = {
        name[4:].lower().replace("_", "-"): value
        for name, value in settings.env.items()
        if name.startswith("PIP_") and value
    }
    return (
        sections["global"] | dict(_SET_BY_SCRIPT.findall(settings.script)) | sections["install"] | variables
    )


def _config_files(settings: InstallerSettings) -> list[Path]:
    env, name = settings.env, "pip.ini" if os.name == "nt" else "pip.conf"
    named = env.get("PIP_CONFIG_FILE", "")
    if named == os.devnull:
        return []
    system = [Path(folder, "pip") for folder in (env.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(os.pathsep)]
    system += [
        Path("/etc"),
        Path("/Library/Application Support/pip"),
        Path(env.get("PROGRAMDATA", "/"), "pip"),
    ]
    user = [
        settings.home / ".pip",
        settings.config_home / "pip",
        settings.home / "Library/Application Support/pip",
    ]
    site = [Path(env["VIRTUAL_ENV"])] if env.get("VIRTUAL_ENV") else []
    has_named = bool(named) and (settings.cwd / named).exists()
    files = [folder / name for folder in (*system, *([] if has_named else user), *site)]
    return [*files, Path(named)] if named else files
