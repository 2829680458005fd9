import os
import platform

import pytest

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the steps are POSIX shell")


def test_setup_python_twice_is_one_installation(new_job):
    job = new_job()
    version = ".".join(platform.python_version_tuple()[:2])
    python = job.uses("actions/setup-python@v5", python_version=version)["python-path"]
    assert job.sh("python --version").startswith(f"Python {version}.")
    assert job.uses("useblacksmith/setup-python@v6", python_version=version)["python-path"] == python
