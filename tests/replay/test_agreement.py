"""Our replay and act, an independent runner, must leave the same trace for the same workflow."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from firstbad.replay.fetching import Fetcher
from firstbad.request import Options
from firstbad.workflow.jobs.contexts import run_scope
from firstbad.workflow.jobs.legs import all_legs
from firstbad.workflow.syntax.model import load_workflow
from tests.support.network import NoNamespace, loopback_only
from tests.support.workflows import CI, replayer

ACT = shutil.which("act")
CASES = Path(__file__).parent / "agreement"
SHARED = {
    "greet/action.yml": "actions/greet.yml",
    "outer/action.yml": "actions/outer.yml",
    ".github/workflows/called.yml": "actions/called.yml",
}
REMOTE = {
    path.relative_to(CASES / "remote").as_posix(): path.read_text()
    for path in (CASES / "remote").rglob("*")
    if path.is_file()
}


def trace_of_act(history, trace, folder):
    argv = [
        ACT,
        "push",
        "-W",
        CI,
        "-P",
        "ubuntu-latest=-self-hosted",
        "--env",
        f"TRACE={trace}",
        "-s",
        "KEY=sesame",
    ]
    argv += ["--container-daemon-socket", "-", "--action-offline-mode", "--no-cache-server"]
    argv += ["--cache-server-addr", "127.0.0.1", "--artifact-server-addr", "127.0.0.1"]
    argv += ["--local-repository", f"acme/kit@v1={folder}/server/acme/kit"]
    env = {name: os.environ[name] for name in ("HOME", "PATH", "TMPDIR")}
    env |= {"ACT_DISABLE_VERSION_CHECK": "1", "DOCKER_HOST": f"unix://{folder}/no-engine.sock"}
    try:
        with loopback_only():
            done = subprocess.run(
                argv, cwd=history.path, env=env, capture_output=True, text=True, check=False
            )
    except NoNamespace as reason:
        pytest.skip(str(reason))
    print(done.stdout, done.stderr)
    return done.returncode == 0, trace.read_text().splitlines()


def trace_of_replay(history, trace, workflow):
    legs = [leg for leg in all_legs(workflow, run_scope(workflow, "Linux", {}, {})) if "test" in leg.key]
    passed = True
    for leg in legs:
        with replayer(
            history, Options(env={"TRACE": str(trace), "KEY": "sesame"}), job=leg.name
        ) as replaying:
            passed &= replaying.run().code == 0
    return passed, trace.read_text().splitlines()


@pytest.mark.skipif(ACT is None, reason="act is not on PATH")
@pytest.mark.parametrize("case", sorted(CASES.glob("*.yml")), ids=lambda path: path.stem)
def test_act_and_the_replay_agree(history, tmp_path, case, request):
    files = {name: (CASES / source).read_text() for name, source in SHARED.items()}
    if "js" in case.read_text():
        request.getfixturevalue("with_node")
        files |= {name: text for name, text in REMOTE.items() if name.startswith("js/")}
    if "acme/kit" in case.read_text():
        request.getfixturevalue("publish")("acme/kit@v1", REMOTE)
    history.commit({CI: case.read_text(), "sub/deep/file.txt": "content\n", **files})
    theirs = trace_of_act(history, tmp_path / "theirs", tmp_path)
    assert len(theirs[1]) > 1
    workflow = load_workflow(CI, lambda path: (history.path / path).read_bytes(), Fetcher())
    ours = trace_of_replay(history, tmp_path / "ours", workflow)
    order = sorted if "matrix" in case.read_text() else list  # act runs a matrix's jobs side by side.
    assert (ours[0], order(ours[1])) == (theirs[0], order(theirs[1]))
