"""A Django project with a migration in mid-range, against a real PostgreSQL."""

import contextlib

import pytest

from firstbad.replay.services.ports import await_ports
from tests.support.postgres import Postgres, free_port, needs_postgres
from tests.support.projects import django_project

pytestmark = [needs_postgres, pytest.mark.slow]


@pytest.fixture
def postgres():
    with contextlib.closing(Postgres()) as server:
        yield server


def bisect(history, project, *options):
    ends = ("--good", project.good, "--bad", project.bad)
    return history.bisect("--workflow", project.workflow, *ends, "--confirm", "1", "--no-explain", *options)


def test_with_a_fresh_service_for_each_run(history, postgres, engine):
    engine.registry["postgres:15"] = postgres.start
    project = django_project(history, free_port())
    result = bisect(history, project, "--jobs", "2")
    assert (result["status"], result["culprit"]["sha"]) == ("found", project.culprit)
    assert len(engine.created) >= len(result["steps"])
    assert engine.containers == {}


def test_with_a_running_server_and_reset(history, postgres, new_run):
    port = free_port()
    postgres.start("127.0.0.1", port)
    assert await_ports(new_run(), [port])
    project = django_project(history, port)
    refused = bisect(history, project)
    assert refused["status"] == "unsupported"
    assert "`reset`" in " ".join(refused["next_steps"])
    psql = f"{postgres.programs}/psql -h localhost -p {port} -U postgres"
    result = bisect(
        history, project, "--reset", f"{psql} -c 'drop schema public cascade; create schema public'"
    )
    assert (result["status"], result["culprit"]["sha"]) == ("found", project.culprit)
