import os
import platform
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from firstbad.errors import Untestable
from firstbad.replay.toolchains import ignores_inputs, provides
from firstbad.replay.toolchains import tools as finding

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the steps are POSIX shell")


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


@pytest.fixture
def tool_cache(tmp_path, monkeypatch):
    """Holds three releases of Go that only say their version. conda-forge has none."""
    machine = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
    for version in ("1.5.9", "1.5.10", "1.6.1"):
        go = tmp_path / f"hosted/go/{version}/{machine}/bin/go"
        go.parent.mkdir(parents=True)
        go.write_text(f"#!/bin/sh\necho go version go{version}\n")
        go.chmod(0o755)
    monkeypatch.setenv("RUNNER_TOOL_CACHE", str(tmp_path / "hosted"))
    monkeypatch.setattr(finding, "install_packages", lambda *_: None)


@pytest.mark.usefixtures("tool_cache")
def test_each_commit_gets_the_newest_cached_match_for_its_own_file(new_job):
    for asked, given in (("1.5", "1.5.10"), ("1.6", "1.6.1"), ("1.5.9", "1.5.9")):
        job = new_job(files={"go.mod": f"module m\ngo {asked}\n"})
        assert job.uses("actions/setup-go@v5", go_version_file="go.mod")["go-version"] == given
        assert job.sh("go version") == f"go version go{given}"
    assert job.toolchains.notes() == []


@pytest.mark.usefixtures("tool_cache")
def test_only_a_release_of_the_same_series_stands_in_and_is_noted(new_job):
    job = new_job()
    job.uses("actions/setup-go@v5", go_version="1.5.2")
    assert job.toolchains.notes() == ["Go 1.5.10 stood in for 1.5.2."]
    with pytest.raises(Untestable, match=r"Go 1\.4\.1 is neither on this machine nor on conda-forge"):
        job.uses("actions/setup-go@v5", go_version="1.4.1")


def test_a_missing_or_odd_version_makes_the_commit_untestable(new_job):
    job = new_job(files={".nvmrc": "banana\n"})
    with pytest.raises(Untestable, match=r"`\.node-version` does not exist"):
        job.uses("actions/setup-node@v4", node_version_file=".node-version")
    with pytest.raises(Untestable, match="'banana' is not a version of Node"):
        job.uses("actions/setup-node@v4", node_version_file=".nvmrc")


def test_a_version_that_is_not_here_is_installed_once_for_overlapping_runs(new_job):
    jobs = [new_job(), new_job()]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda job: job.uses("extractions/setup-just@v2", just_version="1.39"), jobs))
    assert [job.sh("just --version") for job in jobs] == ["just 1.39.0"] * 2
    assert len({job.sh('readlink "$(command -v just)"') for job in jobs}) == 1
    assert sum(job.run.log_path.read_text().count("from conda-forge") for job in jobs) == 1


def test_caches_miss_and_unknown_actions_are_unknown(new_job):
    assert new_job().uses("actions/cache@v4") == {"cache-hit": "false"}
    assert ignores_inputs("Swatinem/rust-cache@v2")
    assert not ignores_inputs("actions/setup-go@v5")
    assert provides("someone/setup-python@v5") is None


def test_cpu_cores(new_job):
    assert new_job().uses("SimenB/github-actions-cpu-cores@v2") == {"count": str(os.cpu_count())}


def test_setup_python_twice_is_one_installation(new_job):
    job = new_job()
    version = ".".join(platform.python_version_tuple()[:2])
    python = job.uses("actions/setup-python@v5", python_version=version)["python-path"]
    assert job.sh("python --version").startswith(f"Python {version}.")
    assert job.uses("useblacksmith/setup-python@v6", python_version=version)["python-path"] == python


@needs("npm")
def test_pnpm_is_the_version_that_the_commit_names(new_job):
    manifest = '{"packageManager": "pnpm@9.1.0", "dependencies": {"is-number": "7.0.0"}}'
    job = new_job(files={"package.json": manifest})
    job.uses("pnpm/action-setup@v4", {"run_install": "- args: [--lockfile-only]"})
    assert job.sh("pnpm --version") == "9.1.0"
    assert (job.run.tree / "pnpm-lock.yaml").exists()


@needs("javac")
def test_java_home(new_job):
    job = new_job()
    version = job.sh("javac -version").split()[-1].removeprefix("1.").split(".")[0]
    job.uses("actions/setup-java@v4", java_version=version, distribution="temurin")
    assert version in job.sh('"$JAVA_HOME/bin/javac" -version')


@needs("rustup")
def test_rustup_settings_stay_with_the_commit(new_job):
    first = new_job()
    first.uses("dtolnay/rust-toolchain@stable")
    assert first.sh("rustup default").startswith("stable")
    first.sh("rustup set profile complete")
    assert new_job().sh("rustup show profile") != "complete"


@needs("rustup")
def test_without_rustup_steps_may_confirm_their_toolchain_but_get_no_other(new_job):
    job = new_job()
    version = job.sh("rustc +stable --version").split()[1]
    del job.env["RUSTUP_HOME"]
    job.uses(f"dtolnay/rust-toolchain@{version}")
    assert version in job.sh(f"rustup default {version} >/dev/null; cargo +{version} --version")
    assert "Use the host action" in job.attempt("cargo +nightly --version").output
    with pytest.raises(Untestable, match="only through rustup"):
        job.uses("dtolnay/rust-toolchain@nightly")
