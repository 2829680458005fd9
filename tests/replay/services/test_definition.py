import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firstbad.errors import Unsupported
from firstbad.replay.services import Containers
from firstbad.replay.services.definition import Port, read_definition
from tests.support.bench import a_request


@pytest.mark.parametrize(
    ("text", "ports"),
    [
        (5432, [Port(5432, 0)]),
        ("5433:5432", [Port(5432, 5433)]),
        ("6379/tcp", [Port(6379, 0)]),
        ("127.0.0.1:53:53/udp", [Port(53, 53, "udp")]),
        ("127.0.0.1::80", [Port(80, 0)]),
        ("9000-9001:80-81", [Port(80, 9000), Port(81, 9001)]),
    ],
)
def test_ports(text, ports):
    assert list(read_definition("db", {"image": "db", "ports": [text]}).ports) == ports


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"options": "--network host"}, "--network"),
        ({"options": "--health-retries"}, "--health-retries"),
        ({"options": "--health-interval soon"}, "soon"),
        ({"options": "--health-cmd 'x"}, "unclosed quote"),
        ({"ports": ["70000"]}, "70000"),
        ({"ports": ["1-60000"]}, "limit of 100"),
        ({"ports": "80"}, "not a list"),
        ({"volumes": ["../x:/x"]}, "../x"),
        ({"image": "a/../b"}, "not an image"),
    ],
)
def test_what_cannot_be_passed_on_is_named(given, named):
    with pytest.raises(Unsupported, match=f"service `db`.*{named}"):
        read_definition("db", {"image": "db", **given})


_WORDS = st.sampled_from(
    ["-p", "-v", "--cpus", "--ulimit", "-m", "--tmpfs", "=", " ", ":", "/", "1", "-", "g", "'"]
)


@given(st.sampled_from(["options", "ports", "volumes"]), st.lists(_WORDS).map("".join))
def test_any_text_is_read_or_refused(key, text):
    with contextlib.suppress(Unsupported):
        assert read_definition("db", {"image": "db", key: text if key == "options" else [text]}).image == "db"


@pytest.mark.parametrize("given", [{"options": "--privileged"}, {"volumes": ["/data:/data"]}])
def test_reaching_the_host_needs_a_host_runner_or_consent(given):
    container = {"image": "debian", **given}
    with pytest.raises(Unsupported, match="--allow-sudo"):
        Containers(a_request(), container, None)
    with pytest.raises(Unsupported, match="host action"):
        Containers(a_request(run_as=1001, on_runner=True, allow_sudo=True), container, None)
    assert Containers(a_request(on_runner=True), container, None)
    assert Containers(a_request(allow_sudo=True), container, None)


def test_an_empty_image_is_no_container():
    assert not Containers(a_request(), "", {"db": {"image": "", "ports": ["1:1"]}})


def test_runs_overlap_unless_a_port_is_fixed():
    def max_jobs(port, container=None):
        return Containers(a_request(), container, {"db": {"image": "db", "ports": [port]}}).max_jobs

    assert (max_jobs("5432:5432"), max_jobs("5432"), max_jobs("5432:5432", "debian")) == (1, None, None)
