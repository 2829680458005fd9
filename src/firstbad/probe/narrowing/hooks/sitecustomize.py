# ruff: noqa: UP
# mypy: ignore-errors
"""Runs as every Python of the test step starts: gets our hooks past tox, and into unittest."""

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
    for folder in sys.path:
        file = os.path.join(folder, "sitecustomize.py")
        if os.path.abspath(folder) != _HERE and os.path.isfile(file):
            with open(file, "rb") as stream:
                code = compile(stream.read(), file, "exec")
            exec(code, {"__name__": "sitecustomize", "__file__": file})
            return


subprocess.Popen.__init__ = _start_with_hooks
try:
    _run_the_one_we_hide()
finally:
    if os.path.exists(os.path.join(_HERE, "firstbad_unittest.py")):
        __import__("firstbad_unittest")
