"""Which commit is taken as good, and which job as the one that failed."""

import pytest

from tests.support.github_action import BREAK, WORKFLOW, job, pytest_log


def test_a_green_run_that_skipped_the_job_or_the_step_is_hollow(project):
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


def test_a_gate_and_cancelled_legs_lead_to_the_leg_that_failed(project):
    matrix = WORKFLOW.replace("    steps:", "    strategy: {matrix: {n: [1, 2]}}\n    steps:")
    gate = """\
  all:
    needs: test
    if: always()
    runs-on: ubuntu-latest
    steps:
      - name: Sum up
        run: test "${{ needs.test.result }}" = success
"""
    commits = project.line(2, {0: {".github/workflows/ci.yml": matrix + gate}})
    project.ci(commits[0], "success", jobs=[job("success", "test (1)"), job("success", "test (2)")])
    project.ci(commits[1], "success", jobs=[job("success", "test (1)")])
    jobs = [job("failure", "all", "Sum up"), job("cancelled", "test (1)"), job("failure", "test (2)")]

    search = project.plan_run(project.ci(commits[2], "failure", jobs=jobs)).search

    assert (search.spot.job, search.spot.step, search.good) == ("test (2)", "Test", commits[0])


def test_the_failed_attempt_is_read_when_a_rerun_has_begun(project):
    commits = project.line()
    run = project.ci(commits[4], "failure", log=pytest_log("t.py::test_a"))
    event = project.hub.run_event(run)
    project.hub.runs[run]["attempt"] = 2
    project.hub.runs[run]["jobs"].append({**job(None), "id": 9, "attempt": 2, "labels": [], "log": None})

    search = project.plan("workflow_run", event).search

    assert search.spot.step == "Test"
    assert search.hints.log.splitlines()[1] == "FAILED t.py::test_a - assert 0"
    assert project.hub.downloads == [""]


@pytest.mark.parametrize(
    "fields",
    [
        {"conclusion": "cancelled"},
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

    assert (search.good, search.bad, search.spot.workflow) == (commits[1], commits[3], "")


def test_a_merge_group_is_searched_from_its_base_and_answered_on_its_pull_request(project):
    commits = project.line()
    project.hub.add_run(commits[4], None, [job("failure")], id=1, event="merge_group")
    ref = f"refs/heads/gh-readonly-queue/main/pr-12-{commits[1]}"
    group = {"head_sha": commits[4], "base_sha": commits[1], "head_ref": ref}

    plan = project.plan("merge_group", {"merge_group": group})

    assert (plan.search.good, plan.search.bad, plan.thread.number) == (commits[1], commits[4], 12)
