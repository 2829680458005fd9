import sys

import pytest

from firstbad.replay.toolchains import uv_pythons
from firstbad.replay.toolchains.launchers import write_script
from firstbad.sandbox.interfaces import RunAgain

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only there has uv's folder a known name")
FAILS = "echo 'error: Failed to download 20260101/cpython-3.10.19%2B20260101-x86_64.tar.gz'; exit 2"


def test_uv_gets_a_python_that_it_could_not_download_and_one_more_try(new_job, tmp_path, monkeypatch):
    (tmp_path / "conda/bin").mkdir(parents=True)
    write_script(tmp_path / "conda/bin/python", "echo Python 3.10.18")
    forge = {"python 3.10.*": tmp_path / "conda"}
    monkeypatch.setattr(uv_pythons, "install_packages", lambda _, specs: forge.get(specs[0]))
    first = new_job()
    with pytest.raises(RunAgain):
        first.toolchains.after_step(first.run, first.attempt(FAILS), True)
    second = new_job()
    assert second.sh("$UV_PYTHON_INSTALL_DIR/cpython-3.10.18-linux-*-gnu/bin/python") == "Python 3.10.18"
    second.toolchains.after_step(second.run, second.attempt(FAILS), True)
    assert "given 3.10.18" in " ".join(second.toolchains.notes())
