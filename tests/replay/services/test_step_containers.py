import os

import pytest

from firstbad.hunt.engine import hunt
from firstbad.request import Options, Request, WorkflowCheck
from tests.support.workflows import CI, job

# As much of the `docker` command as it takes: a name can be had only once.
DOCKER = """\
#!/bin/sh
set -e
api() { curl -sf --unix-socket "$ENGINE" "$@"; }
! api engine/v1.44/containers/json | grep -q '"name": "db"' || exit 125
api engine/v1.44/networks/create -d '{"Name": "theirs"}'
api engine/v1.44/volumes/create -d '{"Name": "data"}'
api engine/v1.44/containers/create -d '{"Labels": {"name": "db"}, "Env": [], "HostConfig": {"NetworkMode": "theirs"}}'
"""


@pytest.mark.parametrize("runner", ["github-hosted", "self-hosted"])
def test_a_container_that_a_step_starts_is_removed_only_where_nobody_else_starts_any(
    history, engine, monkeypatch, runner
):
    monkeypatch.setenv("RUNNER_ENVIRONMENT", runner)
    engine.containers["older"] = {"Config": {}, "pids": []}
    steps = "- run: cat tool > docker && sh docker run -d --name db postgres\n- run: test ! -e broken"
    workflow = job(steps, f"env: {{ENGINE: '{os.environ['DOCKER_HOST'].removeprefix('unix://')}'}}")
    commits = history.line(3, {0: {CI: workflow, "tool": DOCKER}, 1: {"broken": ""}})
    options = Options(good=commits[0], confirm=1, no_explain=True, jobs=2)
    result = hunt(Request(history.path, WorkflowCheck(CI), options, on_runner=True))
    if runner == "github-hosted":
        assert result.culprit.sha == commits[1]
        assert (list(engine.containers), engine.networks, engine.volumes) == (["older"], {}, {})
    else:
        assert (result.culprit, len(engine.containers)) == (None, 2)
