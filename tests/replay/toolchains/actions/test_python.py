import os
import platform
import shutil
import sys

import pytest

from firstbad.request import Hints, JobVersions

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the steps are POSIX shell")


def test_setup_python_twice_is_one_installation(new_job):
    job = new_job()
    version = ".".join(platform.python_version_tuple()[:2])
    python = job.uses("actions/setup-python@v5", python_version=version)["python-path"]
    assert job.sh("python --version").startswith(f"Python {version}.")
    assert job.uses("useblacksmith/setup-python@v6", python_version=version)["python-path"] == python


@pytest.mark.skipif(not shutil.which("uv"), reason="needs uv")
def test_uv_from_a_lock_file_and_the_python_that_it_finds(new_job):
    version = new_job().sh("uv --version").split()[1]
    job = new_job(
        files={"uv.lock": f'[[package]]\nname = "uv"\nversion = "{version}"\n'},
        hints=Hints(red=JobVersions({"uv": version})),
    )
    outputs = job.uses("astral-sh/setup-uv@v7", version_file="uv.lock")
    assert (outputs["uv-version"], outputs["python-version"]) == (version, platform.python_version())
    assert job.uses("astral-sh/setup-uv@v7", version="latest-known")["uv-version"] == version


def test_graalpy_is_named_by_its_own_release(new_job, tool_cache):
    says = (
        f"'GraalPy 3.11.7 (GraalVM CE Native {{version}})'; [ $1 != -m ] || {sys.executable} $@ --without-pip"
    )
    tool_cache("GraalPy", "graalpy", says, "24.1.2", "25.0.1")
    job = new_job()
    outputs = job.uses("actions/setup-python@v6", python_version="graalpy-24.1")
    assert (outputs["python-version"], job.sh("command -v python")) == ("24.1.2", outputs["python-path"])
