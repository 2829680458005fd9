import base64
import json
import os
import socket
import subprocess
import sys
from dataclasses import replace

import pytest

from firstbad.errors import Cause, Unsupported, Untestable
from firstbad.replay.services import Containers
from firstbad.replay.services import own_container as whereabouts
from firstbad.replay.services.resources import LABEL, NAMESPACE_LABEL
from firstbad.replay.toolchains import Toolchains
from tests.support.bench import a_request
from tests.support.docker_engine import IMAGE_PATH
from tests.support.postgres import free_port

# Counts the requests that it has had, and is slow to start.
COUNTER = """
import socket, sys, time
time.sleep(0.3)
listener, count = socket.create_server((sys.argv[1], int(sys.argv[2]))), 0
while True:
    with listener.accept()[0] as client:
        if client.recv(1):
            count += 1
            client.sendall(b"%d" % count)
"""


def counter(address, port):
    return subprocess.Popen([sys.executable, "-c", COUNTER, address, str(port)])


def ask(port):
    with socket.create_connection(("localhost", int(port))) as connection:
        connection.sendall(b"?")
        return int(connection.recv(9))


def with_service(request=None, **more):
    return Containers(request or a_request(), None, {"db": {"image": "counter", **more}})


@pytest.fixture(autouse=True)
def images(engine):
    engine.registry |= {"counter": counter, "debian:12": None}


@pytest.fixture
def inside_a_container(engine, tmp_path, monkeypatch):
    if sys.platform != "linux":
        pytest.skip("the stand-in's containers are at 127.0.0.2")
    own = "c" * 64
    (tmp_path / "mounts").write_text(f"1 2 8:1 /var/lib/docker/containers/{own}/hostname /etc/hostname rw\n")
    monkeypatch.setattr(whereabouts, "MOUNT_TABLE", tmp_path / "mounts")
    engine.containers[own] = {
        "Config": {"Labels": {LABEL: "another machine/1"}},
        "NetworkSettings": {"Networks": {"bridge": {}}},
        "Mounts": [{"Destination": str(tmp_path), "Source": "/volumes/scratch"}],
    }
    return engine.containers[own]


def test_each_run_gets_a_fresh_service_at_its_port_and_leaves_nothing(engine, new_run):
    port = free_port()
    containers = with_service(ports=[f"{port}:5432"], volumes=["rows:/data"], options="--health-cmd true")
    for _ in range(2):
        run = new_run()
        assert containers.start(run).context["services"]["db"]["ports"] == {"5432": str(port)}
        assert [ask(port), ask(port)] == [1, 2]
        run.end()
        assert (engine.containers, engine.networks, engine.volumes) == ({}, {}, {})
    assert len(engine.pulls) == 1
    assert engine.created[0]["HostConfig"]["Binds"] != engine.created[1]["HostConfig"]["Binds"]


def test_overlapping_runs_get_their_own_free_ports(new_run):
    containers = with_service(ports=[5432])
    started = [containers.start(new_run()) for _ in range(2)]
    assert [ask(one.context["services"]["db"]["ports"]["5432"]) for one in started] == [1, 1]


@pytest.mark.usefixtures("inside_a_container")
def test_from_our_own_container_the_service_is_on_localhost_too(engine, new_run):
    outer, inner = free_port(), free_port()
    containers = with_service(ports=[f"{outer}:{inner}"])
    for _ in range(2):
        run = new_run()
        containers.start(run)
        assert ask(outer) == 1
        run.end()
    assert "PortBindings" not in engine.created[0]["HostConfig"]


@pytest.mark.parametrize(
    ("health", "problem"), [("unhealthy", "did not become healthy"), ("exited", "stopped")]
)
def test_a_service_that_fails_says_why(engine, new_run, health, problem):
    engine.health = health
    run = new_run()
    with pytest.raises(Untestable, match=f"service `db` .counter. {problem}: no password given"):
        with_service(options="--health-cmd true").start(run)
    run.end()
    assert (engine.containers, engine.networks) == ({}, {})


def test_a_failed_pull_names_the_image(engine, new_run):
    login = {"username": "me", "password": "dummy"}
    with pytest.raises(Unsupported, match=r"`own/image:1`.*manifest unknown"):
        with_service(image="own/image:1", credentials=login).start(new_run())
    assert json.loads(base64.urlsafe_b64decode(engine.pulls[0][1])) == login


@pytest.mark.parametrize("has_engine", [True, False])
def test_a_service_that_is_running_already_needs_reset(engine, new_run, monkeypatch, tmp_path, has_engine):
    if not has_engine:
        monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none")
    with socket.create_server(("127.0.0.1", 0)) as theirs:
        ports = [f"{theirs.getsockname()[1]}:5432"]
        with pytest.raises(Unsupported, match=r"service `db`.*`reset`"):
            with_service(ports=ports).start(new_run())
        containers = with_service(a_request(reset="true"), ports=ports)
        containers.start(new_run())
    assert (containers.max_jobs, engine.created) == (1, [])
    assert "was not recreated" in containers.notes()[0]


def test_with_no_engine_the_refusal_says_what_to_start(new_run, monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none")
    port = free_port()
    with pytest.raises(Unsupported, match=f"start it at localhost:{port}"):
        with_service(a_request(reset="true"), ports=[f"{port}:5432"]).start(new_run())
    with pytest.raises(Unsupported, match=r"container `debian:12`.*no Docker engine"):
        Containers(a_request(), "debian:12", None).start(new_run())


def test_only_what_a_dead_search_left_is_removed(engine, new_run):
    with subprocess.Popen(["true"]) as dead:
        pass
    killed = {LABEL: f"{socket.gethostname()}/{dead.pid}"}
    labels = {
        "firstbad-dead": killed,
        "firstbad-alive": {LABEL: f"{socket.gethostname()}/{os.getpid()}"},
        "firstbad-on-another-machine": {LABEL: f"another/{dead.pid}"},
        "firstbad-in-another-container": killed | {NAMESPACE_LABEL: "pid:[1]"},
        "firstbad-with-no-label": {},
        "with-an-inherited-label": killed,
    }
    for name in labels:
        config = {"Labels": labels[name], "HostConfig": {"NetworkMode": name}}
        engine.containers[name] = {"Config": config, "pids": []}
        engine.networks[name] = engine.volumes[name] = {"Name": name, "Labels": labels[name]}
    run = new_run()
    with_service().start(run)
    run.end()
    assert list(engine.containers) == list(engine.networks) == list(engine.volumes) == list(labels)[1:]


def test_a_named_volume_is_the_runs_own_and_the_users_stays(engine, new_run):
    engine.volumes["rows"] = {"Name": "rows"}
    shares = {"image": "debian:12", "volumes": ["rows:/data"]}
    run = new_run()
    Containers(a_request(), shares, {"db": shares}).start(run)
    service, job = (container["HostConfig"]["Binds"][0] for container in engine.created)
    assert service == job != "rows:/data"
    run.end()
    assert list(engine.volumes) == ["rows"]


def test_steps_run_in_the_job_container(engine, new_run):
    run = new_run(secrets=["open-sesame"])
    run.env["ONLY_OUTSIDE"] = "1"
    job = {"image": "debian:12", "env": {"WORD": "open-sesame"}}
    started = Containers(a_request(), job, {"db": {"image": "counter"}}).start(run)
    ended = started.execute(["sh", "-c", 'echo "$PATH $PWD $WORD$ONLY_OUTSIDE"; exit 3'], env=started.env)
    assert (ended.code, ended.output.split()[:2]) == (3, [IMAGE_PATH, str(run.tree)])
    assert ("sesame" in ended.output, "sesame" in run.log_path.read_text()) == (True, False)
    assert not ended.output.strip().endswith("1")
    service, container = engine.created
    assert list(service["NetworkingConfig"]["EndpointsConfig"].values()) == [{"Aliases": ["db"]}]
    assert service["HostConfig"]["NetworkMode"] == container["HostConfig"]["NetworkMode"]
    assert f"{run.tree.parent}:{run.tree.parent}" in container["HostConfig"]["Binds"]


def test_output_that_arrives_with_the_headers_is_kept(engine, new_run):
    engine.output_with_headers = True
    started = Containers(a_request(), "debian:12", None).start(new_run())
    assert started.execute(["echo", "first"]).output.strip() == "first"


def test_a_step_that_the_engine_refuses_is_untestable(engine, new_run):
    started = Containers(a_request(), "debian:12", None).start(new_run())
    engine.containers.clear()
    with pytest.raises(Untestable, match="could not run a step: No such object") as reason:
        started.execute(["true"])
    assert reason.value.cause is Cause.SERVICE


def test_a_job_without_containers_does_not_import_the_sdk():
    script = """
import sys
from firstbad.replay.services import Containers
from firstbad.request import CommandCheck, Options, Request
Containers(Request(".", CommandCheck("true"), Options()), None, None).plan()
print("docker" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_a_step_in_the_container_times_out(engine, new_run):
    run = new_run()
    assert (
        Containers(a_request(), "debian:12", None).start(run).execute(["sleep", "60"], timeout=0.2).timed_out
    )
    run.end()
    assert engine.containers == {}


def test_toolchains_for_a_job_container_come_from_a_mounted_folder(new_run):
    run = new_run()
    started = Containers(a_request(), "debian:12", None).start(run)
    inputs = {"just-version": "1.39"}
    provided = Toolchains(a_request()).provide(
        run, "extractions/setup-just@v2", inputs, started.env, run.tree
    )
    ended = started.execute(["sh", "-c", 'readlink "$(command -v just)"'], env=provided.over(started.env))
    assert ended.output.startswith(str(run.cache))


def test_from_our_own_container_mounts_use_the_hosts_paths(engine, new_run, inside_a_container):
    run = new_run()
    Containers(a_request(), "debian:12", None).start(run)
    assert f"/volumes/scratch/run1/state:{run.state}" in engine.created[0]["HostConfig"]["Binds"]
    inside_a_container["Mounts"] = []
    with pytest.raises(Unsupported, match="host action"):
        Containers(a_request(), "debian:12", None).start(new_run())


def test_options_become_engine_settings(engine, new_run):
    options = (
        '--health-cmd "pg_isready -U me" --health-interval=1m30s -e A=b=c --shm-size 1.5g --cpus 0.5 --rm'
    )
    with_service(env={"N": 5.0, "T": True}, options=options).start(new_run())
    (created,) = engine.created
    assert created["Env"] == ["N=5", "T=true", "A=b=c", "GITHUB_ACTIONS=true", "CI=true"]
    assert created["Healthcheck"] == {"Test": ["CMD-SHELL", "pg_isready -U me"], "Interval": 90 * 10**9}
    assert (created["HostConfig"]["ShmSize"], created["HostConfig"]["NanoCpus"]) == (1536 << 20, 5 * 10**8)


def test_every_option_reaches_the_engine(engine, new_run):
    options = """--health-cmd x --health-interval 1s --health-timeout 1s --health-start-period 1s
        --health-start-interval 1s --health-retries 1 -e A=1 -u 1 -w /w -h h --entrypoint e --expose 1
        --name n --add-host a:127.0.0.1 --cap-drop ALL --cpus 1 --dns 127.0.0.1 --group-add 1 --init -m 1g
        --read-only --shm-size 1g --sysctl a=1 --tmpfs /t:rw --ulimit nofile=1:2 --privileged --cap-add X
        --security-opt s --ipc host"""
    with_service(a_request(on_runner=True), image="debian:12", options=options, command="a b").start(
        new_run()
    )
    assert engine.created[0]["HostConfig"]["Ulimits"] == [{"Name": "nofile", "Soft": 1, "Hard": 2}]
    assert engine.created[0]["Cmd"] == ["a", "b"]


def test_a_job_container_gets_what_the_runner_gives_it(engine, new_run, monkeypatch):
    monkeypatch.setenv("FIRSTBAD_GITHUB_REGISTRY", "images.example")
    engine.registry["images.example/acme/ci:1"] = None
    request = replace(a_request(), on_runner=True, registry_token="the-jobs")
    job = {"image": "images.example/acme/ci:1", "env": {"CI": "mine"}}
    assert Containers(request, job, {"db": "debian:12"}).start(new_run()).env["CI"] == "mine"
    logins = {name: auth and json.loads(base64.urlsafe_b64decode(auth)) for name, auth in engine.pulls}
    assert logins["images.example/acme/ci:1"]["password"] == "the-jobs"
    assert not logins["debian:12"]
    assert "the-jobs" not in json.dumps(engine.created)
    sockets = [any("docker.sock" in bind for bind in made["HostConfig"]["Binds"]) for made in engine.created]
    assert sockets == [False, True]


def test_a_service_answers_on_ipv6_too(new_run):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6")
    port = with_service(ports=[5432]).start(new_run()).context["services"]["db"]["ports"]["5432"]
    with socket.create_connection(("::1", int(port))) as connection:
        connection.sendall(b"?")
        assert connection.recv(9) == b"1"
