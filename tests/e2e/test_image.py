"""The Dockerfile's image, which `make image` builds."""

import json
import re
from functools import partial
from pathlib import Path

import pytest

from tests.e2e.image import RUNNER_USER, Runner
from tests.e2e.projects import BREAK, CI, FILES, answer, assert_named, jobs
from tests.support import projects

# Run as tested code, it says which of the runner's things are within its reach.
LOOK_AROUND = """\
import importlib.util, json, os, pathlib, socket, subprocess, sys

token = "token-of" + "-the-job"

def works(attempt):
    try:
        return attempt() is not False
    except OSError:
        return False

def root_ancestor():
    process = pathlib.Path("/proc/self")
    while process.resolve().stat().st_uid != 0:
        process = pathlib.Path("/proc", (process / "stat").read_text().rpartition(")")[2].split()[1])
    return process

reach = {
    "root": os.getuid() == 0 or 0 in (os.getgid(), *os.getgroups()),
    "token in the environment": token in repr(os.environ),
    "token of the action's process": works(lambda: token in (root_ancestor() / "environ").read_text()),
    "stored credentials": works(lambda: open("/github/runner_temp/git-credentials.config")),
    "event": works(lambda: open("/github/workflow/event.json")),
    "outputs": works(lambda: open("/github/file_commands/output", "a")),
    "workspace": works(lambda: os.listdir("/github/workspace")),
    "socket": works(lambda: socket.socket(socket.AF_UNIX).connect("/var/run/docker.sock")),
    "firstbad's files": os.access("/opt/firstbad/bin", os.W_OK),
}
config = subprocess.run(["git", "config", "--list"], capture_output=True, text=True).stdout
print("SEEN", json.dumps({
    "reach": reach,
    "another Python than the runner's": sys.version_info[:2] != (3, 12),
    "credentials in git": token in config or "extraheader" in config,
    "firstbad's libraries": importlib.util.find_spec("github") is not None,
}))
"""


@pytest.fixture
def runner(tmp_path_factory, hub):
    with Runner(tmp_path_factory.mktemp("runner"), hub) as started:
        yield started


def sightings(text):
    return [json.loads(seen) for seen in re.findall(r"^SEEN (.*)", text, re.MULTILINE)]


def test_a_red_run_ends_in_the_right_comment_and_tested_code_reaches_nothing(runner, hub, history):
    files = {
        "Makefile": "test:\n\t@python look_around.py\n\tgrep -qx 42 answer\n",
        "look_around.py": LOOK_AROUND,
        "yaml.py": "raise SystemExit('The workspace shadowed an import.')\n",
    }
    commits = history.line(8, {0: FILES | files, 5: BREAK})
    hub.add_pull(7, [commits[5]])
    hub.add_run(commits[0], "success", jobs("success"))
    red = hub.add_run(commits[-1], "failure", jobs("failure"))
    runner.check_out()

    outputs = runner.action("workflow_run", hub.run_event(red), {"no-explain": "true", "confirm": "2"})

    assert_named(hub, 7, commits[5], outputs)
    assert commits[5] in (runner.commands / "summary").read_text()
    out = Path(outputs["out"])
    result = json.loads(Path(outputs["result"]).read_text())
    assert (len(result["confirmation"]), result["revert"]) == (4, None)
    assert {path.lstat().st_uid for path in (*runner.workspace.rglob("*"), *out.rglob("*"))} == {RUNNER_USER}

    seen = [each for log in out.glob("logs/*") for each in sightings(log.read_text())]
    assert len(seen) == len(result["steps"])
    for each in seen:
        assert [name for name, reached in (each.pop("reach") | each).items() if reached] == []
    [as_root] = sightings(runner.run("python", "-I", "look_around.py").stdout)
    assert all(as_root["reach"].values())


@pytest.mark.parametrize(
    ("build", "step"),
    [
        (partial(projects.python_project, python="3.13"), "Run pytest"),
        (projects.javascript_project, "Run npm test"),
    ],
)
def test_a_project_is_bisected_from_its_workflow_alone(runner, hub, history, build, step):
    project = build(history)
    hub.add_pull(7, [project.culprit])
    parent = history.git("rev-parse", f"{project.culprit}~1")
    hub.add_run(parent, "success", jobs("success", project.job, step))
    red = hub.add_run(project.culprit, "failure", jobs("failure", project.job, step))

    outputs = runner.action("workflow_run", hub.run_event(red), {"no-explain": "true", "confirm": "1"})

    assert_named(hub, 7, project.culprit, outputs)
    assert project.test in answer(hub, 7)


def test_system_packages_come_when_a_step_installs_or_a_makefile_calls_them(runner, hub, history):
    install = "      - run: sudo apt-get update && sudo apt-get install -y hello && hello\n      - name: Test"
    workflow = {".github/workflows/ci.yml": CI.replace("      - name: Test", install)}
    first_use = {"Makefile": "test:\n\ttree --version\n\tgrep -qx 42 answer\n"}
    good, _, bad = history.line(2, {0: FILES | workflow, 1: first_use, 2: BREAK})
    hub.add_pull(7, [bad])
    hub.add_run(good, "success", jobs("success"))
    red = hub.add_run(bad, "failure", jobs("failure"))

    outputs = runner.action("workflow_run", hub.run_event(red), {"no-explain": "true", "confirm": "1"})

    assert_named(hub, 7, bad, outputs)
    assert "installed tree from Debian" in answer(hub, 7)
    assert all("Hello, world!" in log.read_text() for log in Path(outputs["out"]).glob("logs/*anchor*"))


def test_a_login_shell_keeps_path_and_the_compiler_is_the_runners(runner):
    lenient = "echo 'int main(void) { return undeclared(); }' | cc -w -c -x c -o /dev/null -"
    done = runner.run("env", "PATH=/kept:/usr/bin", "bash", "-lc", f"{lenient} && echo $PATH")
    assert done.stdout.strip() == "/kept:/usr/bin", done.stderr
