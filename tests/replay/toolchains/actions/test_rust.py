import os
import shutil

import pytest

from firstbad.errors import Untestable

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the steps are POSIX shell")


@pytest.mark.skipif(not shutil.which("rustup"), reason="needs rustup")
def test_rustup_settings_stay_with_the_commit(new_job):
    first = new_job()
    first.uses("dtolnay/rust-toolchain@stable")
    assert first.sh("rustup default").startswith("stable")
    first.sh("rustup set profile complete")
    assert new_job().sh("rustup show profile") != "complete"


@pytest.mark.skipif(not shutil.which("rustup"), reason="needs rustup")
def test_without_rustup_steps_may_confirm_their_toolchain_but_get_no_other(new_job):
    job = new_job()
    version = job.sh("rustc +stable --version").split()[1]
    del job.env["RUSTUP_HOME"]
    job.uses(f"dtolnay/rust-toolchain@{version}")
    assert version in job.sh(f"rustup default {version} >/dev/null; cargo +{version} --version")
    assert "Use the host action" in job.attempt("cargo +nightly --version").output
    with pytest.raises(Untestable, match="only through rustup"):
        job.uses("dtolnay/rust-toolchain@nightly")


def test_a_link_in_a_rustup_home_that_the_job_names_is_not_replaced(new_job, tmp_path):
    link, rustup = tmp_path / "theirs/toolchains/stable", tmp_path / "bin/rustup"
    for path in (link, rustup):
        path.parent.mkdir(parents=True)
    link.symlink_to(rustup.parent)
    rustup.write_text("#!/bin/sh\n")
    rustup.chmod(0o755)
    job = new_job()
    job.env |= {"RUSTUP_HOME": str(tmp_path / "theirs"), "PATH": str(rustup.parent)}
    job.uses("dtolnay/rust-toolchain@stable", components="clippy")
    assert link.is_symlink()


def test_of_several_toolchains_all_are_installed_and_the_last_is_chosen(new_job, tmp_path):
    (tmp_path / "theirs/toolchains").mkdir(parents=True)
    rustup = tmp_path / "theirs/rustup"
    rustup.write_text(f'#!/bin/sh\necho "$3" >> {tmp_path}/installed\n')
    rustup.chmod(0o755)
    job = new_job()
    job.env |= {"RUSTUP_HOME": str(rustup.parent), "PATH": str(rustup.parent)}
    job.uses("actions-rust-lang/setup-rust-toolchain@v1", toolchain="nightly,stable")
    assert (tmp_path / "installed").read_text().split() == ["nightly", "stable"]
    assert job.env["RUSTUP_TOOLCHAIN"] == "stable"


def test_the_images_rustup_comes_on_path_only_with_a_toolchain(new_job, tmp_path, monkeypatch):
    rustup = tmp_path / "image/rustup"
    rustup.parent.mkdir()
    rustup.write_text('#!/bin/sh\necho "$*" >> "$RUSTUP_HOME/asked"\n')
    rustup.chmod(0o755)
    monkeypatch.setenv("FIRSTBAD_RUSTUP", str(rustup.parent))
    monkeypatch.setenv("RUSTUP_HOME", str(tmp_path / "none"))
    job = new_job()
    assert str(rustup.parent) not in job.env["PATH"]
    job.uses("dtolnay/rust-toolchain@nightly", components="miri")
    assert job.sh('command -v rustup; cat "$RUSTUP_HOME/asked"').splitlines() == [
        str(rustup),
        "toolchain install nightly --profile=minimal --no-self-update --component=miri",
        "default nightly",
    ]
