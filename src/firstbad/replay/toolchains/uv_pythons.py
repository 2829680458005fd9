"""Gives uv a Python from conda-forge when it cannot download its own, as behind a package mirror."""

import contextlib
import platform
import re
import sys

from firstbad.errors import Untestable
from firstbad.replay.toolchains.private_home import shared_cache
from firstbad.replay.toolchains.setup_step import SetupStep
from firstbad.replay.toolchains.tools import install_packages
from firstbad.replay.toolchains.versions import dotted, version_in
from firstbad.report.messages.toolchains import ToolNote
from firstbad.sandbox.interfaces import RunAgain

_NOT_DOWNLOADED = re.compile(
    r"(?im)^\s*(?:error|cause|caused by): .*\bcpython-((3\.\d+)\.\d+)(?:%2B|\+)\d{8}-"
)
# As tested code, whose folder it is. uv sees the copy only once it is whole.
_COPY = 'mkdir -p "$2" && cp -pR "$1" "$2/.$3" && mv "$2/.$3" "$2/$3"'


def replace_failed_download(step: SetupStep, output: str) -> None:
    """Raises `RunAgain` when uv now has a Python that this output shows it to lack."""
    wanted = _NOT_DOWNLOADED.search(output) if sys.platform == "linux" else None
    if not wanted or "freethreaded" in output[wanted.end() :].partition("\n")[0]:
        return
    tried: set[str] = step.shared.made.setdefault(("uv has tried", step.run.sha), set())
    if wanted[1] not in tried and step.once(("for uv", wanted[1]), lambda: _install(step, *wanted.groups())):
        tried.add(wanted[1])
        raise RunAgain


def _install(step: SetupStep, release: str, series: str) -> bool:
    with contextlib.suppress(Untestable):
        for spec in (release, series):
            if prefix := install_packages(step, [f"python {spec}.*", "pip"]):
                version = dotted(version_in(step.execute(prefix / "bin/python", "-V").output) or ())
                name = f"cpython-{version}-linux-{platform.machine()}-gnu"
                folder = shared_cache(step, "UV_PYTHON_INSTALL_DIR")
                step.report(ToolNote.FOR_UV.format(release, version))
                return step.execute("sh", "-c", _COPY, "sh", prefix, folder, name).code == 0
    return False
