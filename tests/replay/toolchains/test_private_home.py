import os
import shutil
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the steps are POSIX shell")


@pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")
def test_global_npm_packages_stay_with_their_commit(new_job):
    files = {"package.json": '{"name": "mark", "version": "1.0.0", "bin": "m"}', "m": "#!/bin/sh\necho here"}
    assert new_job(files=files).sh("npm install --global --silent --offline . && mark") == "here"
    assert new_job().attempt("mark").code == 127


@pytest.mark.skipif(not shutil.which("corepack"), reason="needs corepack")
def test_corepack_writes_its_shims_in_the_scratch_area(new_job):
    job = new_job()
    assert Path(job.sh("corepack enable pnpm; command -v pnpm")).is_relative_to(job.run.state)


def test_home_is_private_and_downloads_are_shared(new_job):
    new_job().sh('touch ~/made ~/.cargo/registry/crate; mkdir "$PIP_CACHE_DIR"')
    new_job().sh('test ! -e ~/made -a -e ~/.cargo/registry/crate -a -d "$PIP_CACHE_DIR"')
    assert not (Path.home() / "made").exists()


def test_registry_settings_carry_over_but_not_install_places(new_job, monkeypatch):
    settings = Path.home() / ".config/pip/pip.conf"
    settings.parent.mkdir(parents=True)
    settings.write_text("[global]\r\nproxy = http://proxy.invalid\r\ntarget = /elsewhere\r\n")
    (Path.home() / ".pyenv").mkdir()
    monkeypatch.delenv("PYENV_ROOT", raising=False)
    monkeypatch.setenv("GOBIN", "/elsewhere")
    job = new_job()
    listed = job.sh("pip config list; env")
    assert "global.proxy='http://proxy.invalid'" in listed
    assert f"PYENV_ROOT={Path.home() / '.pyenv'}" in listed
    assert "/elsewhere" not in listed


def test_poetry_settings_are_changed_in_a_copy(new_job, monkeypatch, tmp_path):
    (tmp_path / "config.toml").write_text("mine")
    monkeypatch.setenv("POETRY_CONFIG_DIR", str(tmp_path))
    assert new_job().sh('cd "$POETRY_CONFIG_DIR"; cat config.toml; echo changed > config.toml') == "mine"
    assert (tmp_path / "config.toml").read_text() == "mine"
