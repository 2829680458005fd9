import os
import shutil
import subprocess
import sys

import pytest

from tests.e2e.act import ROOT, TOKEN, Act
from tests.support import network
from tests.support.github_server import StandIn


@pytest.fixture(scope="session")
def source(tmp_path_factory):
    """This project as a runner or a user gets it: no environments, no history."""
    folder = tmp_path_factory.mktemp("source")
    listing = [
        "git",
        "-c",
        "safe.directory=*",
        "ls-files",
        "-z",
        "--cached",
        "--others",
        "--exclude-standard",
    ]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file() and not name.startswith(("tests/", "docs/")):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    for path in folder.glob(".github/workflows/*"):  # act does not know `$/`.
        path.write_text(path.read_text().replace("uses: $/host", "uses: firstbad/firstbad/host@v1"))
    return folder


@pytest.fixture(scope="session")
def uv_cache(source, tmp_path_factory):
    """uv's cache, once the host action has installed itself with a network and with no uv to begin with."""
    folder = tmp_path_factory.mktemp("runner-temp")
    cache = ROOT / ".tools/uv-cache"
    env = {
        "PATH": os.defpath,
        "RUNNER_TEMP": folder,
        "GITHUB_OUTPUT": folder / "output",
        "UV_CACHE_DIR": cache,
    }
    subprocess.run([sys._base_executable, "-I", source / "host/install.py"], env=os.environ | env, check=True)
    assert list(folder.glob("*/uv/bin/uv"))
    return cache


@pytest.fixture
def loopback_only():
    with network.loopback_only():
        yield


@pytest.fixture
def act(tmp_path, source, uv_cache, loopback_only):
    return Act(tmp_path / "act", source, uv_cache)


@pytest.fixture
def hub(request, history):
    if "act" in request.fixturenames:
        request.getfixturevalue("act")  # The stand-in must listen in act's network.
    scenario = {"git": history.path, "token": TOKEN, "private": True, "permissions": {"ann": "write"}}
    with StandIn(scenario) as stand_in:
        yield stand_in
    assert stand_in.violations == []
