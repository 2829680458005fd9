import os
import subprocess
import sys

import pytest

from firstbad.replay.toolchains import apt_client
from firstbad.replay.toolchains.apt_server import AptServer

linux = pytest.mark.skipif(sys.platform != "linux", reason="the container action runs on Linux")


@pytest.fixture
def apt(tmp_path):
    """Calls the server as a step would. Its apt-get only records its arguments."""
    record = tmp_path / "calls"
    record.touch()
    program = tmp_path / "apt-get"
    program.write_text(f'#!/bin/sh\necho "$*" >> {record}\n')
    program.chmod(0o755)
    server = AptServer(os.getuid(), str(program))

    def call(line):
        argv = [sys.executable, "-IS", apt_client.__file__, server.address, *line.split()]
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
    assert calls[1].endswith(" -- g++-13 libpq-dev:amd64 jq=1.6-2")
    assert "Retries" not in calls[1]


@linux
@pytest.mark.parametrize(
    "line", ["install ./x.deb", "install x.deb", "install git-", "install ~i", "remove git", ""]
)
def test_anything_else_is_refused(apt, line):
    assert apt(line) == (100, [])


@linux
def test_ubuntus_names_become_debians(apt):
    _, calls = apt("install libmysqlclient-dev language-pack-de netcat-traditional clang-format libc++-dev")
    debians = "default-libmysqlclient-dev locales-all netcat-traditional clang-format-18 libc++-18-dev"
    assert calls[1].endswith(f" -- {debians}")
