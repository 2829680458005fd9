"""The container's side: another user, closed mounts, and files handed back."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from firstbad.action.runner import RunnerEnv
from firstbad.action.searching.isolation import host_path, runner_files_closed
from firstbad.folders import give
from tests.support.github_action import BREAK, TOKEN

as_root = pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="changing user needs root")
OWNER, TESTED = 1001, 54321


@pytest.fixture
def root():
    """A stand-in for the container's file system, in a place that other users can reach."""
    folder = Path(tempfile.mkdtemp(dir="/tmp"))
    folder.chmod(0o755)
    for name in ("github/runner_temp", "scratch", "var/run"):
        (folder / name).mkdir(parents=True)
    yield folder
    shutil.rmtree(folder)


def runner_in(root):
    names = {"GITHUB_API_URL": "http://127.0.0.1", "GITHUB_REPOSITORY": "o/r", "GITHUB_EVENT_NAME": "push"}
    return RunnerEnv.read({**names, **container(root)})


def container(root):
    return {
        "FIRSTBAD_RUN_AS": str(TESTED),
        "GITHUB_WORKSPACE": str(root / "github/workspace"),
        "RUNNER_TEMP": str(root / "github/runner_temp"),
        "TMPDIR": str(root / "scratch"),
    }


@as_root
def test_tested_code_is_another_user_who_cannot_read_the_runners_files(project, root):
    stored = root / "github/runner_temp/git-credentials.config"
    stored.write_text(TOKEN)
    check = f"test $(id -u) = {TESTED} && git log -1 && ! cat {stored} && test ! -e broken\n"
    commits = project.line(2, {0: {"check.sh": check}, 1: BREAK})
    project.ci(commits[0], "success")
    project.history.git("clone", "-q", project.history.path, root / "github/workspace")
    give(root / "github/workspace", OWNER)

    done = project.after_run(project.ci(commits[2], "failure"), env=container(root), out="reports/bisect")

    assert done.outputs["culprit"] == commits[1]
    assert done.outputs["result"] == "reports/bisect/result.json"
    result = json.loads((root / "github/workspace" / done.outputs["result"]).read_text())
    assert result["predicate"] == "reports/bisect/predicate.sh"
    assert result["steps"][0]["log"].startswith("reports/bisect/logs/")
    assert {path.stat().st_uid for path in (root / "github/workspace").rglob("*")} == {OWNER}
    assert (root / "github").stat().st_mode & 0o777 == 0o755


@as_root
@pytest.mark.parametrize(("mode", "folder_mode"), [(0o666, 0o700), (0o660, 0o755)])
def test_a_docker_socket_that_anyone_may_use_is_put_out_of_reach(root, tmp_path, mode, folder_mode):
    (root / "var/run/docker.sock").touch()
    (root / "var/run/docker.sock").chmod(mode)

    with runner_files_closed(runner_in(root), tmp_path):
        assert (root / "var/run").stat().st_mode & 0o777 == folder_mode
    assert (root / "var/run").stat().st_mode & 0o777 == 0o755


def test_an_output_gives_the_hosts_path(tmp_path, monkeypatch):
    monkeypatch.setenv("RUNNER_WORKSPACE", str(tmp_path / "work/project"))

    seen = host_path(runner_in(tmp_path), tmp_path / "github/runner_temp/firstbad/result.json")

    assert seen == str(tmp_path / "work/_temp/firstbad/result.json")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has this switch")
def test_on_the_host_our_process_cannot_be_read_and_passes_no_token_on():
    script = (
        "import ctypes, os; from firstbad.action.searching.isolation import hide_token; hide_token();"
        "print(ctypes.CDLL(None).prctl(3, 0, 0, 0, 0), os.environ.get('INPUT_TOKEN'))"  # PR_GET_DUMPABLE
    )

    said = subprocess.check_output([sys.executable, "-c", script], env={**os.environ, "INPUT_TOKEN": TOKEN})

    assert said.split() == [b"0", b"None"]
