import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from firstbad.errors import Unsupported
from firstbad.replay.toolchains import Toolchains, apt_client
from firstbad.replay.toolchains.apt_server import AptService
from firstbad.replay.toolchains.setup_step import Search, Step
from firstbad.replay.toolchains.sudo import provide_sudo
from tests.support.bench import a_request, bench

linux = pytest.mark.skipif(sys.platform != "linux", reason="the container action runs on Linux")


@pytest.mark.parametrize(
    "script",
    [
        "sudo apt-get update",
        "make && sudo make install",
        "if x; then sudo y; fi",
        "A=1 sudo -E x",
        "brew install jq",
    ],
)
def test_a_laptop_needs_consent(script):
    with pytest.raises(Unsupported, match=r"`Deps`.*--allow-sudo"):
        Toolchains(a_request()).check_script(f"true\n  {script}\n", "Deps")
    for consent in ({"allow_sudo": True}, {"on_runner": True}):
        Toolchains(a_request(**consent)).check_script(script, "Deps")


@pytest.mark.parametrize("script", ["# sudo x", "echo no sudo here", "pytest sudo_test.py", "sudo-rs --help"])
def test_a_mention_needs_none(script):
    assert Toolchains(a_request()).check_script(script, "Test") is None


@pytest.mark.skipif(os.name == "nt", reason="the step is POSIX shell")
def test_sudo_hidden_in_a_script_is_refused_too(new_job):
    ended = new_job(files={"deps.sh": "sudo touch made"}).attempt("sh deps.sh")
    assert ended.code == 1
    assert "--allow-sudo" in ended.output


@pytest.fixture
def apt(tmp_path):
    """Calls the service as a step would. Its apt-get only records its arguments."""
    record = tmp_path / "calls"
    record.touch()
    program = tmp_path / "apt-get"
    program.write_text(f'#!/bin/sh\necho "$*" >> {record}\n')
    program.chmod(0o755)
    service = AptService(os.getuid(), str(program))

    def call(line):
        argv = [sys.executable, "-IS", apt_client.__file__, service.address, *line.split()]
        return subprocess.run(
            argv, capture_output=True, check=False
        ).returncode, record.read_text().splitlines()

    return call


@linux
def test_packages_are_installed_once_and_options_are_dropped(apt):
    assert apt("-qq update") == (0, [])
    for _ in range(2):
        code, calls = apt("-y -o Acquire::Retries=3 install g++ libpq-dev:amd64 jq=1.6-2")
        assert (code, [call.split()[0] for call in calls]) == (0, ["update", "install"])
    assert calls[1].endswith(" -- g++ libpq-dev:amd64 jq=1.6-2")
    assert "Retries" not in calls[1]


@linux
@pytest.mark.parametrize(
    "line", ["install ./x.deb", "install x.deb", "install git-", "install ~i", "remove git", ""]
)
def test_anything_else_is_refused(apt, line):
    assert apt(line) == (100, [])


@linux
@pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="needs root to change user")
def test_sudo_gives_the_unprivileged_user_no_rights():
    with tempfile.TemporaryDirectory(dir="/tmp") as area, bench(Path(area)) as new_run:
        os.chmod(area, 0o755)
        run = new_run(user=54321)
        env = provide_sudo(Step(Search(True), run, run.env, run.tree), True).over({"PATH": "/usr/bin:/bin"})
        ended = run.execute(["sh", "-c", "sudo -E -u root A=1 sh -c 'echo $A $(id -u)'"], env=env)
    assert ended.output.strip() == "1 54321"
