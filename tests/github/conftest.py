import pytest

from firstbad.github.api import Api
from tests.support.github_server import StandIn


@pytest.fixture
def hub():
    with StandIn({"token": "right"}) as hub:
        hub.checks_description = False
        yield hub


@pytest.fixture
def waits():
    return []


@pytest.fixture
def api(hub, waits):
    return Api(hub.api_url, "right", "o/r", waits.append)
