import os

import pytest

from tests.support.bench import bench
from tests.support.docker_engine import running_engine


@pytest.fixture(autouse=True)
def unix_only():
    if os.name == "nt":
        pytest.skip("containers need a Unix socket")


@pytest.fixture
def engine(monkeypatch):
    with running_engine(monkeypatch) as stand_in:
        yield stand_in


@pytest.fixture
def new_run(tmp_path):
    with bench(tmp_path) as make:
        yield make


@pytest.fixture
def bare_machine():
    """Unlike the other replay tests, these need the machine's own programs."""
