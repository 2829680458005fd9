import os

import pytest

from firstbad.replay.toolchains.launchers import write_script

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the steps are POSIX shell")
PIXI = """case $1 in
  --version) echo pixi 0.50.0 ;;
  install) echo "$5 $6" >> installed ;;
  shell-hook) printf '{"environment_variables": {"PATH": "/envs/%s/bin:%s", "ACTIVE": "%s"}}' "$6" "$PATH" "$6" ;;
esac"""


def test_pixi_installs_each_environment_by_its_lock_and_activates_one(new_job, tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    write_script(tmp_path / "bin/pixi", PIXI)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    job = new_job(files={"pixi.lock": ""})
    job.uses("prefix-dev/setup-pixi@v0", environments="lint test", activate_environment="test")
    assert job.sh("cat installed").splitlines() == ["lint --locked", "test --locked"]
    assert job.sh('echo "$ACTIVE ${PATH%%:*}"') == "test /envs/test/bin"
