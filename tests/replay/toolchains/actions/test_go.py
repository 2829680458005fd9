import os

import pytest

from firstbad.request import Hints

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the steps are POSIX shell")


@pytest.fixture
def bare_machine(shell_tools, monkeypatch):
    monkeypatch.setenv("PATH", str(shell_tools))
    monkeypatch.delenv("GOTOOLCHAIN", raising=False)


@pytest.mark.usefixtures("tool_cache")
def test_from_version_6_go_downloads_no_other_toolchain(new_job):
    commit, refused = "a" * 40, "go.mod requires go >= 1.7 (running go 1.6.1; GOTOOLCHAIN=local)"
    for ref, log, setting in (
        ("v5", "", None),
        ("v6.1.0", "", "local"),
        (commit, "FAIL", None),
        (commit, refused, "local"),
    ):
        job = new_job(files={"go.mod": "module m\ngo 1.5\ntoolchain go1.6.1\n"}, hints=Hints(log))
        assert job.uses(f"actions/setup-go@{ref}", go_version_file="go.mod")["go-version"] == "1.6.1"
        assert job.env.get("GOTOOLCHAIN") == setting
    assert job.uses("actions/setup-go@v6", go_version_file="go.mod")["go-version"] == "1.5.10"
