"""npm and pnpm, which share `.npmrc`."""

import base64
import contextlib
import re
import shutil
from pathlib import Path

from firstbad.ecosystems.indexes.upstream import Tls, basic
from firstbad.ecosystems.installers import defaults
from firstbad.ecosystems.installers.settings import ADDRESS, InstallerSettings, expanded
from firstbad.packages import NPM

_OPTION = re.compile(
    rf"(?i)((?:--(?:@[\w.-]+:)?registry|\b(?:p?npm_config|yarn)_registry)[ \t\0=\"']+)({ADDRESS})"
)
_SET_BY_SCRIPT = re.compile(
    r"""(?:\bconfig +set +|\bnpm +set +|\b(?:echo|printf) +)["']?((?:@[\w.-]+:)?registry|//[^\s="']+)["']?[ =]+"""
    r"""["']?([^\s\0"';&|>\\]+)"""
)
_SETTING = re.compile(r"(?m)^[ \t]*([^\s#;=][^=\n]*?)[ \t]*=[ \t]*(.*?)(?:[ \t]+[#;].*)?[ \t]*$")
_WORKSPACE_REGISTRY = re.compile(r"""(?m)^(registry: *["']?)([^\s"']+)""")


def redirect(settings: InstallerSettings) -> dict[str, str]:
    config = read_config(settings)
    registry = route(settings, config.get("registry") or default_registry(settings))
    env = dict.fromkeys((name for name in settings.given if name.lower() == "npm_config_registry"), registry)
    env |= {"npm_config_registry": registry, "npm_config_audit": "false"}
    env["pnpm_config_registry"] = route(settings, _of_pnpm(settings) or registry)
    # A shell drops a variable with a scope in its name, so those go in files.
    if scopes := {key: route(settings, url) for key, url in config.items() if key.endswith(":registry")}:
        lines = "".join(f"\n{key}={url}" for key, url in scopes.items())
        own = settings.write("npmrc", f"{settings.read(_user_file(settings))}{lines}\n")
        names = [name for name in settings.given if name.lower() == "npm_config_userconfig"]
        env |= dict.fromkeys((*names, "npm_config_userconfig", "pnpm_config_userconfig"), own)
        for path in settings.files(r"(^|/)\.npmrc$"):
            settings.edit(path, lambda text: text if lines in text else f"{text}{lines}\n")
    # pnpm keeps a registry's answers under its host's name, and all our views have one host.
    env["pnpm_config_cache_dir"] = str(settings.private / "pnpm")
    if "pnpm" in settings.script or any(settings.files(r"(^|/)pnpm-")):
        env["npm_config_cache_dir"] = env["pnpm_config_cache_dir"]
    return env


def default_registry(settings: InstallerSettings) -> str:
    return defaults.npm_registry(settings.given.get("PATH", ""), settings.user)


def redirect_options(settings: InstallerSettings, text: str) -> str:
    def routed(found: re.Match[str]) -> str:
        command = re.split(r"(?<!\\)\n|[;&|]", text[max(found.start() - 2000, 0) : found.start()])[-1]
        is_ours = not found[1].startswith("--") or re.search(r"\b(p?np[mx]|yarn)\b", command)
        return found[1] + route(settings, found[2]) if is_ours else found[0]

    return _OPTION.sub(routed, text)


def route(settings: InstallerSettings, url: str, authorization: str = "") -> str:
    config = read_config(settings)
    authorities = config.get("cafile") or settings.env.get("NODE_EXTRA_CA_CERTS", "")
    tls = Tls(authorities, verify=config.get("strict-ssl") != "false")
    return settings.route(NPM, url, authorization or _credentials(config, expanded(url, settings.env)), tls)


def read_config(settings: InstallerSettings) -> dict[str, str]:
    node = shutil.which("node", path=settings.env.get("PATH"))
    prefix = settings.variable("npm_config_prefix") or (Path(node).resolve().parents[1] if node else "/usr")
    system = settings.variable("npm_config_globalconfig") or Path(prefix, "etc/npmrc")
    project = [folder / ".npmrc" for folder in reversed(settings.folders)]
    found = [
        pair
        for path in (system, _user_file(settings), *project)
        for pair in _SETTING.findall(settings.read(path))
    ]
    found += _SET_BY_SCRIPT.findall(settings.script)
    config = {expanded(key, settings.env): expanded(value.strip("\"'"), settings.env) for key, value in found}
    for name, value in settings.env.items():
        if name.lower().startswith("npm_config_") and value:
            key = name[len("npm_config_") :]
            config[key if key.startswith("//") else re.sub(r"(?<=.)_", "-", key.lower())] = value
    return config


def _user_file(settings: InstallerSettings) -> str | Path:
    option = re.search(r"--userconfig[ =\0]+([^\s\0;&|]+)", settings.script)
    return option[1] if option else settings.variable("npm_config_userconfig") or settings.home / ".npmrc"


def _of_pnpm(settings: InstallerSettings) -> str:
    files = [folder / "pnpm-workspace.yaml" for folder in settings.folders]
    named = (
        _WORKSPACE_REGISTRY.search(settings.read(path))
        for path in (*files, settings.config_home / "pnpm/config.yaml")
    )
    return settings.variable("pnpm_config_registry") or next((found[2] for found in named if found), "")


def _credentials(config: dict[str, str], url: str) -> str:
    """Those of the longest address that this one starts with."""
    place = "//" + url.partition("//")[2].rstrip("/")
    while len(place) > 2:
        token, pair, user, password = (
            config.get(f"{place}/:{key}") or config.get(f"{place}:{key}", "")
            for key in ("_authToken", "_auth", "username", "_password")
        )
        if token or pair:
            return f"Bearer {token}" if token else f"Basic {pair}"
        if user and password:
            with contextlib.suppress(ValueError):
                return basic(user, base64.b64decode(password).decode())
        place = place.rpartition("/")[0]
    return ""
