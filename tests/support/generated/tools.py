"""The real pytest, Jest and ruff that generated projects are run with."""

import importlib.util
import json
import os
import re
import subprocess
import sys
import venv
from pathlib import Path

from tests.support.generated import fork_server

NODE_PROGRAMS = Path(__file__).parents[3] / ".tools/js/node_modules/.bin"
PYTEST_PACKAGES = ("pytest", "_pytest", "py", "pluggy", "iniconfig", "packaging", "pygments")
PLAIN_PYTEST = "#!{python}\nimport sys\nimport pytest\nsys.exit(pytest.main())\n"


def install(folder):
    """An environment with pytest and ruff alone, so that our own plugins are not loaded. Returns a PATH."""
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    for name in PYTEST_PACKAGES:
        source = Path(importlib.util.find_spec(name).origin)
        source = source.parent if source.name == "__init__.py" else source
        (packages / source.name).symlink_to(source)
        for metadata in source.parent.glob(f"{name}-*.dist-info") if name == "pluggy" else ():
            (packages / metadata.name).symlink_to(metadata)  # pytest's header shows its version.
    (folder / "bin/ruff").symlink_to(Path(sys.executable).with_name("ruff"))
    _write_pytest(folder, PLAIN_PYTEST)
    return os.pathsep.join((str(folder / "bin"), str(NODE_PROGRAMS), os.environ["PATH"]))


def start_fork_server(folder):
    """From now on, the `pytest` that was installed there is the server's client."""
    address = str(folder / "socket")
    words = [folder / "bin/python", fork_server.__file__, address]
    server = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert server.stdout.readline() == b"ready\n"
    _write_pytest(folder, fork_server.CLIENT, address=address)
    return server


def _write_pytest(folder, template, **values):
    (folder / "bin/pytest").write_text(template.format(python=folder / "bin/python", **values))
    (folder / "bin/pytest").chmod(0o755)


def set_luck(folder, luck):
    """Returns the variable by which the flaky test finds its counter."""
    folder.mkdir(exist_ok=True)
    (folder / "luck").write_text(luck)
    (folder / "calls").write_text("")
    return {"SHOP_SERVER": str(folder)}


def run(command, folder):
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "1", "RUFF_NO_CACHE": "true"}
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(command, shell=True, cwd=folder, env=env, text=True, **streams)


def failing_ids(tool, command, folder):
    """What really fails under the whole command, read without firstbad."""
    if tool == "pytest":
        return re.findall(r"(?m)^(?:FAILED|ERROR) (tests/\S+)", run(command, folder).stdout)
    if tool == "ruff":
        found = json.loads(run("ruff check --output-format=json .", folder).stdout)
        ids = [f"{os.path.relpath(error['filename'], folder)}::{error['code']}" for error in found]
        return [name for at, name in enumerate(ids) if "invalid-syntax" not in name or name not in ids[:at]]
    ids = []
    for file in json.loads(run(f"{command} --json 2>/dev/null", folder).stdout)["testResults"]:
        path = os.path.relpath(file["name"], folder)
        ids += [f"{path}::{test['title']}" for test in file["assertionResults"] if test["status"] == "failed"]
        ids += [path] if "Test suite failed to run" in file["message"] else []
    return ids
