"""Toolchains and actions that changed between the green log and the red."""

import platform
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from firstbad.hunt.drift import tools
from firstbad.hunt.engine import hunt
from firstbad.request import Hints, JobVersions, Options, Request, WorkflowCheck
from firstbad.result import Drift
from tests.support.history import History

PATH = ".github/workflows/ci.yml"
JOB = "on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - uses: actions/checkout@v4\n"


def replay(history, steps, green, red):
    commit = history.commit({PATH: JOB + steps})
    options = Options(good=commit, confirm=1, no_explain=True)
    return hunt(Request(history.path, WorkflowCheck(PATH), options, Hints(green=green, red=red)))


def test_an_action_whose_tag_moved_is_proved(history, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_SERVER_URL", (tmp_path / "server").as_uri())
    action, text = History(tmp_path / "server/acme/prepare"), "runs:\n  using: composite\n  steps:\n"
    old, new = (
        action.commit({"action.yml": f"{text}    - run: echo {word} > state\n      shell: sh\n"})
        for word in ("ok", "bad")
    )
    action.git("tag", "v1")
    green = JobVersions(actions={"acme/prepare@v1": old}, runner="ubuntu-24.04 1")
    red = JobVersions(actions={"acme/prepare@v1": new}, runner="ubuntu-24.04 2")
    result = replay(
        history, "      - uses: acme/prepare@v1\n      - name: Test\n        run: grep ok state\n", green, red
    )
    assert result.drift == (
        Drift("action", "acme/prepare@v1", old, new, proved=True),
        Drift("runner", "ubuntu-24.04", "1", "2"),
    ), result.summary
    assert result.next_steps[0] == f"Pin the action: `uses: acme/prepare@{old}`."


def put_in_tool_cache(tmp_path, monkeypatch, *versions):
    machine = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
    for version in versions:
        node = tmp_path / f"cache/node/{version}/{machine}/bin/node"
        node.parent.mkdir(parents=True)
        node.write_text(f"#!/bin/sh\necho v{version} {node}\n")
        node.chmod(0o755)
    monkeypatch.setenv("RUNNER_TOOL_CACHE", str(tmp_path / "cache"))


def test_a_toolchain_that_moved_is_proved(history, tmp_path, monkeypatch):
    put_in_tool_cache(tmp_path, monkeypatch, "90.1.0", "90.2.0")
    steps = "      - uses: actions/setup-node@v4\n        with: {node-version: 90}\n"
    steps += "      - name: Test\n        run: node -v | grep v90.1\n"
    result = replay(history, steps, JobVersions({"node": "90.1.0"}), JobVersions({"node": "90.2.0"}))
    assert result.drift == (Drift("toolchain", "node", "90.1.0", "90.2.0", proved=True),), result.summary
    assert result.summary.startswith("No commit is to blame. Node 90.2.0 broke")


@pytest.mark.parametrize(
    ("date", "python", "node"), [("2021-06-01", "3.9", "14"), ("2022-11-15", "3.10", "18")]
)
def test_the_python_and_node_of_a_date(tmp_path, date, python, node):
    time = datetime.fromisoformat(date).replace(tzinfo=UTC).timestamp()
    newest = SimpleNamespace(toolchain_in_place_of=lambda name, older: "90.1")
    found = tools.of_date(
        Request(tmp_path, WorkflowCheck(PATH)), newest, time, [], "pip install . && npm test"
    )
    assert [(each.name, each.before) for each in found] == [("python", python), ("node", node)]


@pytest.mark.parametrize(
    ("asked", "moved"), [("12", []), ("90", []), ("14 || 90", [("node", "14", "90.1.0")])]
)
def test_a_node_moves_only_within_its_pin_and_to_what_the_runs_had(
    history, tmp_path, monkeypatch, asked, moved
):
    put_in_tool_cache(tmp_path, monkeypatch, "12.1.0", "14.0.0", "90.1.0")
    steps = f"      - uses: actions/setup-node@v4\n        with: {{node-version: '{asked}'}}\n"
    steps += "      - run: 'true npm install'\n      - name: Test\n        run: node -v && false\n"
    green = JobVersions(started=datetime(2021, 6, 1, tzinfo=UTC).timestamp())
    result = replay(history, steps, green, JobVersions())
    assert result.status == "good_fails", result.summary
    assert [(each.name, each.before, each.after) for each in result.drift] == moved
