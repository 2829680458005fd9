import os
import subprocess
import sys

import pytest

from firstbad.replay.uploaders import without_uploaders
from firstbad.workflow.syntax.model import StepDefinition
from tests.support.workflows import job, search_job

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the steps are POSIX shell")


def test_a_test_step_does_not_upload(history, tmp_path):
    steps = """
        - run: chmod +x bin/* && echo $PWD/bin >> $GITHUB_PATH
        - {name: Test, shell: bash, run: "test ! -e broken; printf '%99999s' | coveralls"}
        """
    changes = {0: {"bin/coveralls": f"#!/bin/sh\n: > {tmp_path}/sent\n"}, 2: {"broken": ""}}
    _, found = search_job(history, job(steps), changes, length=2)
    assert (found, (tmp_path / "sent").exists()) == (2, False)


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
