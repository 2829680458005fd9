import json
import os
import shutil
import subprocess
import sys

import pytest

from firstbad.replay.uploaders import reports, without_uploaders
from firstbad.workflow.syntax.model import StepDefinition
from tests.support.workflows import job, predicate_codes, search_job

NPM = shutil.which("npm")
pytestmark = pytest.mark.skipif(os.name == "nt", reason="the steps are POSIX shell")


def test_a_test_step_does_not_upload_in_the_search_or_in_the_predicate(history, tmp_path):
    steps = """
        - run: chmod +x bin/* && echo $PWD/bin >> $GITHUB_PATH
        - {name: Test, shell: bash, run: "test ! -e broken; printf '%99999s' | coveralls"}
        """
    changes = {0: {"bin/coveralls": f"#!/bin/sh\n: > {tmp_path}/sent\n"}, 2: {"broken": ""}}
    result, found = search_job(history, job(steps), changes, length=2)
    assert (found, predicate_codes(history, result), (tmp_path / "sent").exists()) == (2, [0, 1], False)


def test_nor_does_an_npm_script_which_finds_the_projects_own_programs_first(history, tmp_path, with_node):
    scripts = {"test": f"touch {tmp_path}/tested", "posttest": "echo report | coveralls"}
    files = {
        "package.json": json.dumps({"scripts": scripts}),
        "node_modules/.bin/coveralls": f"#!/bin/sh\n: > {tmp_path}/sent\n",
    }
    history.commit(files)
    (history.path / "node_modules/.bin/coveralls").chmod(0o755)
    step = StepDefinition({"run": "npm test"}, {name: text.encode() for name, text in files.items()}.get)
    env = {**os.environ, "npm_config_update_notifier": "false"}
    subprocess.run(
        [NPM, "test"],
        cwd=history.path,
        env=env | without_uploaders(step, env, tmp_path / "ours"),
        check=True,
    )
    assert ((tmp_path / "tested").exists(), (tmp_path / "sent").exists()) == (True, False)


@pytest.mark.parametrize(("line", "settings"), [("yarn test", ""), ("npm test", "script-shell=bash")])
def test_an_upload_that_cannot_be_stopped_is_said_to_happen(line, settings):
    files = {"package.json": b'{"scripts": {"test": "jest && codecov"}}', ".npmrc": settings.encode()}
    assert list(reports(StepDefinition({"run": line}, files.get))) == [("codecov", False)]


def test_nor_does_tox_which_has_a_path_of_its_own(tmp_path):
    ini = (
        "[testenv]\nskip_install = 1\nlist_dependencies_command = python -c pass\n"  # In CI tox would ask pip.
        "commands =\n python -c print(6*7)\n {envpython} -m coveralls\n codecov"
    )
    (tmp_path / "tox.ini").write_text(ini)
    step = StepDefinition({"run": "tox"}, {"tox.ini": ini.encode()}.get)
    env = {**os.environ, "VIRTUALENV_NO_SEED": "1", "VIRTUALENV_PIP": "none"}
    env |= without_uploaders(step, env, tmp_path / "ours")
    ended = subprocess.run(
        [sys.executable, "-m", "tox"], cwd=tmp_path, env=env, capture_output=True, text=True
    )
    assert (ended.returncode, "\n42\n" in ended.stdout, "coveralls" in ended.stdout) == (0, True, False)
