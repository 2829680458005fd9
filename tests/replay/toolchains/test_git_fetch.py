import os

import pytest

from tests.support.workflows import job, replay

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the steps are POSIX shell")


@pytest.mark.parametrize("reachable", [True, False])
def test_a_job_can_fetch_the_history_that_its_checkout_would_lack(history, tmp_path, reachable):
    history.git("tag", "v1", history.commit())
    history.git("remote", "add", "origin", str(history.path if reachable else tmp_path / "private"))
    steps = "- run: git fetch --prune --unshallow --tags && git describe --tags && ! git fetch origin none"
    ended = replay(history, job(f"{steps}\n  name: Test"), step="Test")
    assert (ended.code, "v1-1-g" in ended.output) == (0, True), ended.output
