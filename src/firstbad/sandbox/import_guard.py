"""Catches Python importing the user's checkout, or an installed copy of it, in place of the commit under test."""

import contextlib
import os
import re
import shutil
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from firstbad.ecosystems.managers.pip import VIRTUAL_ENVIRONMENT
from firstbad.report.errors import sandbox as errors
from firstbad.sandbox.installed_copies import installed_copies, names_in, source_folder
from firstbad.sandbox.shell import scripts_of, words_of

_IMPORTED = "firstbad-imported"
# Runs in the project's own Python, of any version. It stops the import, which would write bytecode there.
_GUARD = """\
import os, sys

class Guard(object):
    def find_module(self, name, path=None):  # All that Python 2 asks for.
        return None

    def find_spec(self, name, path=None, target=None):
        for finder in sys.meta_path:
            spec = finder is not self and hasattr(finder, "find_spec") and finder.find_spec(name, path, target)
            if spec:
                origin = os.path.realpath(spec.origin) if spec.has_location else ""
                installed = "site-packages" in origin or origin.startswith(OURS)
                editable = origin.startswith({checkout!r}) and not installed
                # A copy that is newer than the search was installed by the run itself.
                if editable or ((origin + os.sep).startswith({copies!r}) and os.path.getmtime(origin) < {began!r}):
                    with open({report!r}, "w") as report:
                        report.write(name + "\\n" + (origin if editable else ""))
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
    def __init__(self, checkout: Path | None, command: str, copied_folders: Sequence[str]) -> None:
        self._checkout = checkout or Path()
        sites = _site_folders(checkout, command) if checkout else set()
        self._editable = _points_into(self._checkout, sites)
        sites |= {site for folder in copied_folders for site in _sites_of(self._checkout / folder)}
        self._copies = installed_copies(self._checkout, sites) if sites else []
        self._began = time.time()

    def watch(self, env: Mapping[str, str], temp: Path, tree: Path) -> dict[str, str]:
        copies = [copy for copy in self._copies if source_folder(tree, copy.name)]
        if not (self._editable or copies):
            return dict(env)
        # An environment in the checkout is copied into the scratch tree.
        copies += [
            tree / copy.relative_to(self._checkout) for copy in copies if copy.is_relative_to(self._checkout)
        ]
        folder = temp / "firstbad-guard"
        folder.mkdir(exist_ok=True)
        places = {
            "checkout": f"{self._checkout}{os.sep}" if self._editable else (),
            "copies": tuple(f"{copy.resolve()}{os.sep}" for copy in copies),
            "began": self._began,
            "report": str(temp / _IMPORTED),
            "area": str(temp.parent),
        }
        (folder / "sitecustomize.py").write_text(_GUARD.format(**places), encoding="utf-8")
        return {**env, "PYTHONPATH": os.pathsep.join(filter(None, (env.get("PYTHONPATH"), str(folder))))}

    def check(self, temp: Path, tree: Path) -> None:
        if not (self._editable or self._copies) or not (temp / _IMPORTED).is_file():
            return
        module, _, origin = (temp / _IMPORTED).read_text(errors="replace").partition("\n")
        package = module.partition(".")[0]
        if not origin:
            source = source_folder(tree, package) or source_folder(tree, f"{package}.py") or "."
            raise errors.installed_copy(module, source, VIRTUAL_ENVIRONMENT.install_line)
        inner = Path(os.path.relpath(origin, self._checkout)).parts
        source = "/".join(inner[: inner.index(package)] if package in inner else inner[:-1]) or "."
        raise errors.editable_install(module, source, VIRTUAL_ENVIRONMENT.install_line)


def _site_folders(checkout: Path, command: str) -> set[Path]:
    """Of every Python that the command may reach."""
    programs = [shutil.which(word) for word in ("python", "python3", "pytest", *words_of(command)[:20])]
    prefixes = {Path(program).absolute().parent.parent for program in programs if program}
    prefixes |= {Path(os.environ[name]) for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if os.environ.get(name)}
    prefixes |= _named_in_scripts(checkout, command)
    # Behind pyenv's shims.
    prefixes |= {version for prefix in prefixes for version in prefix.glob("versions/*")}
    prefixes.add(Path.home() / ".local")
    return {site for prefix in prefixes for site in _sites_of(prefix)}


def _sites_of(prefix: Path) -> list[Path]:
    return [*prefix.glob("lib/python*/*-packages"), *prefix.glob("Lib/site-packages")]


def _points_into(checkout: Path, sites: set[Path]) -> bool:
    """Whether one of them has a path file that mentions the checkout."""
    wanted = re.compile(re.escape(os.fsencode(checkout)).replace(b"\\\\", b"\\\\+") + rb"(?![\w.-])")
    for site in sites:
        for name in names_in(site):
            is_link = name.endswith((".pth", ".egg-link")) or ("editable" in name and name.endswith(".py"))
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
