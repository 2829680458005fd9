import os

import pytest

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the steps are POSIX shell")


def test_cpu_cores(new_job):
    assert new_job().uses("SimenB/github-actions-cpu-cores@v2") == {"count": str(os.cpu_count())}
