"""One file for each installer: where its settings name an index, and how to send it to the filtering one."""

from firstbad.ecosystems.indexes.server import HOST
from firstbad.ecosystems.installers import npm, pip, poetry, uv, yarn
from firstbad.ecosystems.installers.settings import InstallerSettings

_INSTALLERS = (pip, uv, poetry, npm, yarn)


def redirected_text(settings: InstallerSettings, text: str) -> str:
    """A command, script or requirements file, with the filtering index in place of each that it names."""
    return npm.redirect_options(settings, pip.redirect_options(settings, text))


def redirect(settings: InstallerSettings) -> dict[str, str]:
    """Edits the scratch tree's settings, and returns the variables to set."""
    for path in settings.files(pip.NAMES_AN_INDEX):
        settings.edit(path, lambda text: redirected_text(settings, text))
    env = {name: value for installer in _INSTALLERS for name, value in installer.redirect(settings).items()}
    if any(name.lower() in ("http_proxy", "https_proxy", "all_proxy") for name in settings.env):
        direct = ",".join(filter(None, (settings.variable("no_proxy"), HOST)))
        env |= {"no_proxy": direct, "NO_PROXY": direct}
    return env
