"""A failing project in each language, bisected from its workflow alone."""

import os
import shutil

import pytest

from firstbad.replay.toolchains.launchers import write_script
from tests.support import projects


@pytest.mark.slow
@pytest.mark.parametrize(
    ("build", "program"),
    [
        (projects.python_project, "python3"),
        (projects.javascript_project, "node"),
        (projects.go_project, "go"),
        (projects.rust_project, "cargo"),
    ],
)
def test_the_culprit_is_found(history, build, program):
    if not shutil.which(program):
        pytest.skip(f"needs {program}; downloading it would take too long for a test")
    project = build(history)
    before = history.snapshot()
    ends = ("--good", f"{project.culprit}~1", "--bad", project.culprit)
    # Go would otherwise compile its standard library first.
    cache = (
        ("--env", f"GOCACHE={os.environ['GOCACHE']}") if program == "go" and "GOCACHE" in os.environ else ()
    )
    result = history.bisect("--workflow", project.workflow, *ends, *cache, "--confirm", "1", "--no-explain")
    assert result["status"] == "found", result["summary"]
    assert result["culprit"]["sha"] == project.culprit
    assert [project.test in name for name in result["tests"]] == [True]
    assert history.snapshot() == before


@pytest.mark.skipif(os.name == "nt", reason="the programs are POSIX shell")
def test_the_yarn_that_corepack_enables_wins_over_the_runners(new_job, tmp_path, monkeypatch, shell_tools):
    (tmp_path / "bin").mkdir()
    scripts = {
        "node": 'echo v22.1.0 "$0"',
        "npm": 'mkdir -p "$6/bin"; ln -s /bin/false "$6/bin/yarn"',
        "corepack": 'ln -s /bin/echo "${0%/*}/yarn"',
    }
    for name, script in scripts.items():
        write_script(tmp_path / "bin" / name, script)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{shell_tools}")
    job = new_job("corepack enable", "yarn")
    assert job.attempt("yarn").code == 1
    assert job.sh("corepack enable; yarn berry") == "berry"
