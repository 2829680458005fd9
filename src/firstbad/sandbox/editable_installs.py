"""Catches Python importing the user's checkout through an editable install, in place of the commit under test."""

import contextlib
import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from firstbad.ecosystems.managers.pip import VIRTUAL_ENVIRONMENT
from firstbad.report.errors import sandbox as errors
from firstbad.sandbox.shell import scripts_of, words_of

_IMPORTED = "firstbad-imported"
# Runs in the project's own Python, of any version. It stops the import, which would write bytecode there.
_GUARD = """\
import os, sys

class Guard(object):
    def find_spec(self, name, path=None, target=None):
        for finder in sys.meta_path:
            spec = finder is not self and hasattr(finder, "find_spec") and finder.find_spec(name, path, target)
            if spec:
                origin = os.path.realpath(spec.origin) if spec.has_location else ""
                if origin.startswith({checkout!r}) and "site-packages" not in origin and not origin.startswith(OURS):
                    with open({report!r}, "w") as report:
                        report.write(name + "\\n" + origin)
                    raise ImportError(name + " would come from " + origin + ", not from the commit under test")
                return spec

OURS = (os.path.realpath(sys.prefix) + os.sep, os.path.realpath(os.path.dirname(os.__file__)), {area!r})
sys.meta_path.insert(0, Guard())
sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
ours = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError:
    sys.modules["sitecustomize"] = ours
"""


class ImportGuard:
    def __init__(self, checkout: Path | None, command: str) -> None:
        self._checkout = checkout if checkout and _points_into(checkout, command) else None

    def watch(self, env: Mapping[str, str], temp: Path) -> dict[str, str]:
        if self._checkout is None:
            return dict(env)
        folder = temp / "firstbad-guard"
        folder.mkdir(exist_ok=True)
        places = {
            "checkout": f"{self._checkout}{os.sep}",
            "report": str(temp / _IMPORTED),
            "area": str(temp.parent),
        }
        (folder / "sitecustomize.py").write_text(_GUARD.format(**places), encoding="utf-8")
        return {**env, "PYTHONPATH": os.pathsep.join(filter(None, (env.get("PYTHONPATH"), str(folder))))}

    def check(self, temp: Path) -> None:
        if self._checkout is None or not (temp / _IMPORTED).is_file():
            return
        module, _, origin = (temp / _IMPORTED).read_text(errors="replace").partition("\n")
        inner = Path(os.path.relpath(origin, self._checkout)).parts
        package = module.partition(".")[0]
        source = "/".join(inner[: inner.index(package)] if package in inner else inner[:-1]) or "."
        raise errors.editable_install(module, source, VIRTUAL_ENVIRONMENT.install_line)


def _points_into(checkout: Path, command: str) -> bool:
    """Whether a Python that the command may reach has a path file that mentions the checkout."""
    programs = [shutil.which(word) for word in ("python", "python3", "pytest", *words_of(command)[:20])]
    prefixes = {Path(program).absolute().parent.parent for program in programs if program}
    prefixes |= {Path(os.environ[name]) for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if os.environ.get(name)}
    prefixes |= _named_in_scripts(checkout, command)
    # Behind pyenv's shims.
    prefixes |= {version for prefix in prefixes for version in prefix.glob("versions/*")}
    prefixes.add(Path.home() / ".local")
    wanted = re.compile(re.escape(os.fsencode(checkout)).replace(b"\\\\", b"\\\\+") + rb"(?![\w.-])")
    for prefix in prefixes:
        for site in (*prefix.glob("lib/python*/*-packages"), *prefix.glob("Lib/site-packages")):
            for name in os.listdir(site) if os.access(site, os.R_OK) else ():
                is_link = name.endswith((".pth", ".egg-link")) or (
                    "editable" in name and name.endswith(".py")
                )
                if is_link and os.access(site / name, os.R_OK) and wanted.search((site / name).read_bytes()):
                    return True
    return False


def _named_in_scripts(checkout: Path, command: str) -> set[Path]:
    """Environments whose programs the command, or a script that it starts, calls by their full path."""
    texts = [command]
    for name in (*scripts_of(command), *filter(os.path.isabs, words_of(command)[:2]), "Makefile"):
        if os.path.isfile(checkout / name):  # To open a named pipe would hang.
            with contextlib.suppress(OSError), (checkout / name).open("rb") as script:
                texts.append(os.fsdecode(script.read(1 << 16)))
    found = re.findall(r"((?:~|\$HOME|\$\{HOME\})?/[\w./+-]{1,300})/bin/", "\n".join(texts))
    return {Path(os.path.expanduser(os.path.expandvars(prefix))) for prefix in found}
