import os

import pytest

from firstbad.errors import Unsupported, Untestable
from firstbad.request import Options
from tests.support.docker_engine import running_engine
from tests.support.workflows import CI, job, replay, replayer, search_job

pytestmark = pytest.mark.skipif(os.name == "nt", reason="containers need a Unix socket")

CHECKER = {
    "action.yml": """
        inputs: {file-name: {default: broken}}
        runs:
          using: docker
          image: image/Dockerfile
          args: ["${{ inputs.file-name }}", two words]
          env: {MODE: "for ${{ inputs.file-name }}"}
          post-entrypoint: /tidy
        """,
    "image/Dockerfile": 'FROM base\nCOPY check /check\nCOPY tidy /tidy\nENTRYPOINT ["/check"]\n',
    "image/check": '#!/bin/sh\necho "kept=$2 $MODE" >> "$GITHUB_STATE"; test ! -e "$1"\n',
    "image/tidy": '#!/bin/sh\necho "tidied $STATE_kept"\n',
}


@pytest.fixture
def engine(monkeypatch):
    with running_engine(monkeypatch) as stand_in:
        yield stand_in


def test_a_built_action_can_be_the_check_and_leaves_nothing_behind(history, publish, engine, monkeypatch):
    publish("acme/checker@v1", CHECKER)
    monkeypatch.setenv("OF_THIS_MACHINE", "1")
    result, culprit = search_job(
        history, job("- {name: Test, uses: acme/checker@v1}"), {1: {"broken": ""}}, length=2
    )
    assert culprit == 1
    assert "tidied two words for broken" in (history.path / result.steps[0].log).read_text()
    env = dict(pair.split("=", 1) for pair in engine.created[0]["Env"])
    assert (env["INPUT_FILE-NAME"], env["HOME"], env["CI"]) == ("broken", "/github/home", "true")
    assert env["GITHUB_OUTPUT"].startswith("/github/file_commands/")
    assert not env.keys() & {"OF_THIS_MACHINE", "PATH"}
    assert not any("docker.sock" in bind for bind in engine.created[0]["HostConfig"]["Binds"])
    assert (engine.containers, engine.networks, engine.built, set(engine.builds)) == ({}, {}, {}, {None})


def test_an_image_runs_with_the_steps_arguments_and_sets_outputs(history, engine):
    engine.registry["tool:1"] = None
    steps = """
        - id: it
          uses: docker://tool:1
          with: {entrypoint: /bin/sh, args: "-c 'echo said=$WORD >> $GITHUB_OUTPUT'"}
          env: {WORD: hello}
        - {name: Test, run: "echo ${{ steps.it.outputs.said }}"}
        """
    assert replay(history, job(steps), options=Options(allow_sudo=True)).output == "hello\n"
    assert any(bind.endswith(":/var/run/docker.sock") for bind in engine.created[0]["HostConfig"]["Binds"])


def test_a_local_action_that_does_not_build_or_links_outside_is_untestable(history, engine, tmp_path):
    action = {"a/action.yml": "runs: {using: docker, image: Dockerfile}", "a/Dockerfile": "RUN false"}
    unbuilt = history.commit({CI: job("- uses: ./a\n- run: make test"), **action})
    (tmp_path / "Dockerfile").write_text("FROM base")
    (history.path / "a/Dockerfile").unlink()
    (history.path / "a/Dockerfile").symlink_to(tmp_path / "Dockerfile")
    history.commit()
    with replayer(history) as replaying:
        with pytest.raises(Untestable, match="no file `Dockerfile`"):
            replaying.run()
        with pytest.raises(Untestable, match="not built: false failed"):
            replaying.run(unbuilt)
    assert len(engine.builds) == 1


def test_with_no_engine_it_is_passed_over_unless_it_is_the_test(history):
    steps = "- {name: Prepare, uses: 'docker://tool:1'}\n- {name: Test, run: 'true'}"
    assert replay(history, job(steps)).code == 0
    with pytest.raises(Unsupported, match=r"docker://tool:1.*no Docker engine answers.*-- LINE"):
        replay(history, job(steps), step="Prepare")
