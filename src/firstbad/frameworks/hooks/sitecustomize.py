# mypy: ignore-errors
"""Runs as every Python of the test step starts: gets our hooks past tox, and into a runner with no plugins."""

import os
import subprocess
import sys

_HERE = os.path.dirname(os.path.abspath(__file__))
_start_process = subprocess.Popen.__init__


def _start_with_hooks(self, *args, **options):
    """These tools clear or replace the variable that carries us."""
    env = options.get("env")
    if env and any(tool in sys.modules for tool in ("tox", "nox", "hatch")):
        path = env.get("PYTHONPATH")
        if _HERE in os.environ.get("PYTHONPATH", "") and _HERE not in (path or ""):
            options["env"] = dict(env, PYTHONPATH=_HERE + os.pathsep + path if path else _HERE)
    _start_process(self, *args, **options)


def _run_the_one_we_hide():
    ours = sys.modules["firstbad_sitecustomize"] = sys.modules.pop("sitecustomize")
    sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != _HERE]
    try:
        __import__("sitecustomize")
    except ImportError:
        pass
    finally:
        sys.modules.setdefault("sitecustomize", ours)
        sys.path.append(_HERE)


subprocess.Popen.__init__ = _start_with_hooks
try:
    _run_the_one_we_hide()
finally:
    for _name in ("firstbad_startup", "firstbad_trace"):
        if os.path.exists(os.path.join(_HERE, _name + ".py")):
            __import__(_name)
