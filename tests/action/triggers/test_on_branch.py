import pytest


@pytest.mark.parametrize(
    "fields",
    [
        {"conclusion": "startup_failure"},
        {"conclusion": "failure", "fork": True},
        {"conclusion": "failure", "event": "pull_request"},
        {"conclusion": "failure", "head_branch": "topic"},
    ],
)
def test_other_runs_end_quietly_with_no_request(project, fields):
    assert project.plan_run(project.ci(project.line(0)[0], **fields)) is None
    assert project.hub.requests == []


def test_branches_takes_patterns(project):
    commits = project.line()
    project.ci(commits[1], "success")
    run = project.ci(commits[4], "failure", head_branch="release/2")

    assert project.plan_run(run, branches="main, release/*").search.good == commits[1]


def test_a_schedule_takes_the_newest_failed_run_only_while_it_is_red(project):
    _, run = project.red_main()

    assert project.plan("schedule").search.run == run
    project.ci(project.history.commit({"broken": None}), "success")
    assert project.plan("schedule") is None


def test_a_dispatch_takes_its_ends_from_the_inputs(project):
    commits = project.line()

    search = project.plan(
        "workflow_dispatch", good=commits[1][:9], bad="main~1", command="sh check.sh"
    ).search

    assert (search.good, search.bad, search.check.workflow) == (commits[1], commits[3], "")
