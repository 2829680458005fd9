import pytest

from firstbad.cli.from_run import request_from_run
from firstbad.errors import FirstbadError
from firstbad.request import Options
from tests.support.github_action import TOKEN, project  # noqa: F401


@pytest.fixture
def laptop(project, monkeypatch):  # noqa: F811
    monkeypatch.setenv("GH_TOKEN", TOKEN)
    project.history.git("remote", "add", "origin", f"{project.hub.url}/o/r.git")
    return project


def url(laptop, run):
    return f"{laptop.hub.url}/o/r/actions/runs/{run}"


def test_a_failed_run_is_bisected_from_a_clone_and_nothing_is_posted(laptop):
    commits, run = laptop.red_main()

    result = laptop.history.bisect("--confirm=1", "--no-explain", "--from-run", url(laptop, run))

    assert (result["good"]["sha"], result["culprit"]["sha"]) == (commits[0], commits[2])
    assert all(request.startswith("GET /api/v3/") for request in laptop.hub.requests)


def test_a_host_that_is_none_of_the_clones_remotes_gets_no_token(laptop):
    _, run = laptop.red_main()
    laptop.history.git("remote", "remove", "origin")

    with pytest.raises(FirstbadError, match="401"):
        request_from_run(url(laptop, run), laptop.history.path, Options())


def test_a_forks_run_starts_at_the_merge_base_and_gets_no_env(laptop):
    commits = laptop.line()
    laptop.history.git("update-ref", "refs/remotes/origin/main", commits[1])
    run = laptop.ci(commits[4], "failure", event="pull_request", fork=True)

    options = request_from_run(url(laptop, run), laptop.history.path, Options(env={"KEY": "secret"})).options

    assert (options.good, options.env) == (commits[1], {})


def test_what_cannot_be_searched_is_named(laptop):
    commits = laptop.line(0)
    cases = {
        "o/r/actions": "not the address of a run",
        url(laptop, 5): "cannot be read",
        url(laptop, laptop.ci("3" * 40, "failure")): "git fetch origin 3333",
        url(laptop, laptop.ci(commits[0], "success")): "No job failed",
    }

    for address, message in cases.items():
        with pytest.raises(FirstbadError, match=message):
            request_from_run(address, laptop.history.path, Options())
