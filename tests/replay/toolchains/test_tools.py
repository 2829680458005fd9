import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from firstbad.errors import Untestable

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the steps are POSIX shell")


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


def test_a_path_that_an_error_may_quote_is_the_same_in_every_install(new_job, tool_cache):
    places = set()
    for job in (new_job(), new_job()):
        job.uses("actions/setup-go@v5", go_version="1.6")
        places.add(job.sh("command -v go").removeprefix(str(job.run.state)))
    assert len(places) == 1
