"""Yarn 1, which reads `.yarnrc` and `.npmrc`, and its later versions, which read `.yarnrc.yml`."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from firstbad.ecosystems.indexes.server import HOST
from firstbad.ecosystems.indexes.upstream import basic
from firstbad.ecosystems.installers import npm
from firstbad.ecosystems.installers.settings import InstallerSettings, expanded
from firstbad.ecosystems.parsing import array, table

_CLASSIC_REGISTRY = re.compile(r"""(?m)^("?(@[\w.-]+:)?registry"? +"?)([^\s"]+)""")
_SERVER = re.compile(r"""(\bnpmRegistryServer: *["']?)([^\s"',]+)""")


def redirect(settings: InstallerSettings) -> dict[str, str]:
    if "yarn" not in settings.script and not any(settings.files(r"(^|/)\.?yarn")):
        return {}
    manifests = "".join(settings.read(folder / "package.json") for folder in settings.folders)
    locks = "".join(settings.read(folder / "yarn.lock")[:500] for folder in settings.folders)
    is_later = re.search(r'"yarn@[2-9]', manifests) or "__metadata" in locks
    env = _later(settings)
    # Yarn 2 and 3 refuse a variable that they do not know.
    return env if is_later or any(settings.files(r"(^|/)\.yarnrc\.yml$")) else env | _classic(settings)


def _classic(settings: InstallerSettings) -> dict[str, str]:
    for path in settings.files(r"(^|/)\.yarnrc$"):
        settings.edit(path, partial(_CLASSIC_REGISTRY.sub, lambda at: at[1] + npm.route(settings, at[3])))
    text = "\n".join(settings.read(folder / ".yarnrc") for folder in (*settings.folders, settings.home))
    named = next((url for _, scope, url in _CLASSIC_REGISTRY.findall(text) if not scope), "")
    url = settings.variable("YARN_REGISTRY") or npm.read_config(settings).get("registry") or named
    registry = npm.route(settings, url or npm.default_registry(settings))
    return {
        "YARN_REGISTRY": registry,
        "npm_config_registry": registry,
        "YARN_CACHE_FOLDER": str(settings.cache / "yarn"),
    }


def _later(settings: InstallerSettings) -> dict[str, str]:
    config: dict[str, Any] = {}
    for folder in (settings.home, *reversed(settings.folders)):
        config |= _yaml(settings.read(folder / ".yarnrc.yml"))
    for key in ("npmRegistryServer", "npmAuthToken", "npmAuthIdent"):
        if value := settings.variable("YARN_" + re.sub(r"(?=[A-Z])", "_", key)):
            config[key] = value
    if "npmRegistryServer" not in config:  # Asking starts a program.
        config["npmRegistryServer"] = npm.default_registry(settings)

    def route(url: str) -> str:
        return npm.route(settings, url, next(_credentials(settings, config, url), ""))

    for path in settings.files(r"(^|/)\.yarnrc\.yml$"):
        settings.edit(path, partial(_SERVER.sub, lambda at: at[1] + route(at[2])))
    allowed = [
        *map(str, array(config.get("unsafeHttpWhitelist"))),
        settings.variable("YARN_UNSAFE_HTTP_WHITELIST"),
    ]
    return {
        "YARN_NPM_REGISTRY_SERVER": route(str(config["npmRegistryServer"])),
        "YARN_UNSAFE_HTTP_WHITELIST": ",".join(dict.fromkeys(filter(None, (*allowed, HOST)))),
        "YARN_GLOBAL_FOLDER": str(settings.private / "yarn"),  # It keeps answers under the host's name.
    }


def _credentials(settings: InstallerSettings, config: dict[str, Any], url: str) -> Iterator[str]:
    def is_it(other: object) -> bool:
        return str(other).partition("//")[2].rstrip("/") == url.partition("//")[2].rstrip("/")

    scopes = [table(scope) for scope in table(config, "npmScopes").values()]
    for part in (
        *(scope for scope in scopes if is_it(scope.get("npmRegistryServer"))),
        *(table(entry) for address, entry in table(config, "npmRegistries").items() if is_it(address)),
        *([config] if is_it(config["npmRegistryServer"]) else []),
    ):
        if token := expanded(str(part.get("npmAuthToken") or ""), settings.env):
            yield f"Bearer {token}"
        if pair := expanded(str(part.get("npmAuthIdent") or ""), settings.env):
            yield basic(*pair.split(":", 1)) if ":" in pair else f"Basic {pair}"


def _yaml(text: str) -> dict[str, Any]:
    if not text:
        return {}
    import yaml  # Slow to load, and few projects need it.

    try:
        return table(yaml.safe_load(text))
    except (yaml.YAMLError, RecursionError):
        return {}
