import pytest

from tests.support.github_action import BREAK, job


def test_a_green_run_that_skipped_the_job_or_the_step_is_passed_over(project):
    commits = project.line(4, {4: BREAK})
    project.ci(commits[1], "success")
    project.ci(commits[2], "success", jobs=[job("skipped") | {"conclusion": "success"}])
    project.ci(commits[3], "success", jobs=[{"name": "test", "conclusion": "skipped"}])

    search = project.plan_run(project.ci(commits[4], "failure")).search

    assert search.good == commits[1]
    assert "2 green runs" in search.notes[0]


def test_a_run_that_failed_in_another_job_is_green_for_this_one(project):
    commits = project.line()
    project.ci(commits[0], "success")
    project.ci(commits[1], "failure", jobs=[job("success"), job("failure", "docs")])
    project.ci(commits[3], "failure")

    search = project.plan_run(project.ci(commits[4], "failure")).search

    assert search.good == commits[1]
    assert search.hints.verdicts == {commits[3]: "fail"}


def test_a_green_commit_that_was_pushed_away_gives_way_to_an_older_one(project):
    commits = project.line()
    project.ci(commits[0], "success")
    project.ci("1" * 40, "success")

    search = project.plan_run(project.ci(commits[4], "failure")).search

    assert search.good == commits[0]
    assert "rewritten" in search.notes[0]


def test_runs_are_ranked_by_ancestry_and_not_by_their_order(project):
    commits = project.line(5)
    project.ci(commits[1], "success")
    red = project.ci(commits[4], "failure")
    project.ci(commits[0], "success")
    project.ci(commits[5], "success")

    assert project.plan_run(red).search.good == commits[1]


@pytest.mark.parametrize(("others", "stale"), [(101, False), (101, True), (1100, False)])
def test_runs_of_other_branches_and_a_stale_index_do_not_hide_the_green_one(project, others, stale):
    commits = project.line()
    project.ci(commits[0], "success")
    green = project.ci(commits[1], "success")
    project.hub.unindexed |= {green} if stale else set()
    for _ in range(others):
        project.ci(commits[3], "success", head_branch="topic")

    assert project.plan_run(project.ci(commits[4], "failure")).search.good == commits[1]
    assert len(project.hub.requests) <= 15


def test_a_green_run_behind_more_red_ones_than_a_list_holds(project):
    commits = project.line()
    project.ci(commits[1], "success")
    for _ in range(1001):
        project.ci(commits[3], "failure")

    assert project.plan_run(project.ci(commits[4], "failure")).search.good == commits[1]
    assert len(project.hub.requests) <= 20


@pytest.mark.parametrize("fields", [{"fork": True}, {"event": "pull_request"}])
def test_a_forks_main_and_a_tested_merge_are_ignored(project, fields):
    commits = project.line()
    project.ci(commits[0], "success")
    project.ci(commits[3], "success", **fields)

    assert project.plan_run(project.ci(commits[4], "failure")).search.good == commits[0]


def test_with_no_green_run_the_search_steps_back(project):
    search = project.plan_run(project.ci(project.line()[-1], "failure")).search

    assert search.good == ""
    assert "stepped back" in search.notes[0]
