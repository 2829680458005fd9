"""Installs shared libraries that the runner has into our container, when a step fails for the lack of one."""

import re

from firstbad.replay.toolchains.setup_step import SetupStep
from firstbad.replay.toolchains.sudo import install_from_debian
from firstbad.report.messages.toolchains import ToolNote
from firstbad.sandbox.interfaces import RunAgain

# The libraries' names, and their packages. A row is installed whole: the loader names one lack at a time.
_LIBRARIES = {
    # The runner has these for its browsers, so Qt, OpenCV, Electron and Puppeteer find them there.
    "GL|X[\\w-]+|asound|atk[\\w.-]*|atspi|cairo[\\w-]*|cups|dbus-1|drm|fontconfig|freetype|gbm|gdk[\\w.-]*"
    "|g(?:io|lib|module|object|thread)-2\\.0|gtk-3|harfbuzz|ICE|nspr4|nss3|nssutil3|pango[\\w.-]*|SM|smime3"
    "|xcb|xkbcommon": "libasound2t64 libgbm1 libgl1 libgtk-3-0t64 libnss3 libsm6 libxss1 libxtst6",
    "gfortran": "libgfortran5",
    "pq": "libpq5",
    "xml2|xslt|exslt": "libxslt1.1",
}
_NOT_LOADED = re.compile(r"\blib([\w+.-]+?)\.so[\d.]*: cannot open shared object file")


def install_missed_libraries(step: SetupStep, output: str) -> None:
    """Raises `RunAgain` when a library that this output shows to be missing is there now."""
    missed = set(_NOT_LOADED.findall(output)) - set(_NOT_LOADED.findall(step.shared.ci_log))
    tried: set[str] = step.shared.made.setdefault(("libraries tried", step.run.sha), set())
    for names, packages in _LIBRARIES.items():
        is_missed = packages not in tried and any(re.fullmatch(names, name) for name in missed)
        if is_missed and install_from_debian(step, *packages.split()):
            tried.add(packages)
            step.report(ToolNote.FROM_DEBIAN.format(", ".join(packages.split())))
            raise RunAgain
