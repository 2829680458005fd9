"""An API that leaves out fields or endpoints, and phases that are given no plan."""

import json

import pytest

from firstbad.action.plan import Plan, PlannedSearch
from firstbad.action.runner import RunnerEnv
from firstbad.github.errors import ApiError
from firstbad.github.types import Pull
from firstbad.report.result_json import to_json
from tests.support.github_action import BREAK, START, found, job

HOME = {"full_name": "o/r"}


@pytest.mark.parametrize(
    ("fields", "merged"),
    [({}, True), ({"state": "open"}, False), ({"state": "closed", "merged_at": None}, False)],
)
def test_a_commits_pull_request_is_merged_unless_it_says_otherwise(fields, merged):
    assert Pull.read({"number": 1, **fields}, HOME).merged is merged


@pytest.mark.parametrize(("repo", "fork"), [(HOME, False), ({"full_name": "x/r"}, True), (None, True)])
def test_a_head_is_compared_with_our_own_repository(repo, fork):
    assert Pull.read({"number": 1, "head": {"repo": repo}}, HOME).fork is fork


@pytest.mark.parametrize("jobs", [[], [{"name": "test", "conclusion": "success"}]])
def test_a_thin_event_and_thin_runs_still_give_the_last_green(project, jobs):
    commits = project.line()
    project.ci(commits[1], "success", jobs=jobs)
    run = {"id": project.ci(commits[-1], "failure"), "head_sha": commits[-1], "conclusion": "failure"}
    run |= {"name": "CI", "head_branch": "main", "head_repository": HOME}
    project.hub.fail("/actions/workflows/", 404)

    search = project.plan("workflow_run", {"workflow_run": run, "repository": None}).search

    assert (search.good, search.check.workflow, search.check.step) == (
        commits[1],
        ".github/workflows/ci.yml",
        "Test",
    )


def test_a_report_is_found_again_through_the_suspects_pull_requests(project):
    commits, run = project.red_main()
    project.hub.add_pull(5, [commits[2]])
    project.hub.fail("GET /repos/o/r/issues/comments", 404)
    project.report(project.plan_run(run), found(commits, 2))

    again = project.plan_run(project.ci(project.history.commit({"more": "1"}), "failure"))
    project.report(project.plan_run(project.ci(project.history.commit({"broken": None}), "success")))

    assert again.search is None
    assert ["Fixed" in comment["body"] for comment in project.comments] == [True]


def test_the_answer_is_posted_when_earlier_posts_cannot_be_read(project):
    commits, run = project.red_main()
    project.hub.fail("GET /repos/o/r/issues", 403)

    project.report(project.plan_run(run), found(commits, 2))

    assert [commits[2] in issue["body"] for issue in project.issues] == [True]


def test_a_label_with_no_failed_run_searches_the_test_job_and_names_the_pull_request(project):
    base = project.history.commit(START)
    project.history.git("switch", "--create", "topic")
    head = project.history.commit(BREAK)
    project.hub.add_pull(5, [head], merged=False, base_sha=base, labels=["bisect"])
    project.hub.fail("/commits/", 404)

    plan = project.plan("pull_request", project.hub.label_event(5, "ann"))
    project.report(plan, found([base, head], 1))

    assert (plan.search.good, plan.search.check.job) == (base, "test")
    assert ["in [#5]" in comment["body"] for comment in project.comments] == [True]


def test_a_command_is_run_when_no_runs_can_be_listed(project):
    commits = project.line()
    project.hub.fail("/actions/", 403)

    plan = project.plan_comment(project.hub.add_issue(), "/bisect", command="sh check.sh")

    assert plan.search.bad == commits[-1]


def test_a_failing_job_needs_only_the_list_of_its_runs_jobs(project):
    commits = project.line()
    run = project.hub.add_run(commits[-1], None, [job("failure")])
    project.hub.fail(r"/runs/\d+$", 404)

    plan = project.plan("push", env={"GITHUB_RUN_ID": run, "GITHUB_WORKFLOW": "CI"})

    assert (plan.search.check.workflow, plan.search.check.step) == (".github/workflows/ci.yml", "Test")


def test_without_the_plan_input_bisect_reads_it_from_out_and_report_plans_again(project, tmp_path):
    commits, run = project.red_main()
    event, out = project.hub.run_event(run), tmp_path / "out"
    project.phase("plan", "workflow_run", event, out=out)
    asked = len(project.hub.requests)

    shown = project.phase("bisect", "workflow_run", event, out=out, dry_run="true")
    assert f"Good: {commits[0][:8]}" in shown.summary
    assert len(project.hub.requests) == asked

    run_key = RunnerEnv.read(project.variables("workflow_run", event)[1]).run_key
    (out / "plan.txt").write_text(f"{run_key} {Plan(search=PlannedSearch(commits[1])).encode()}")
    (out / "result.json").write_text(json.dumps(to_json(found(commits, 2))))
    assert project.phase("report", "workflow_run", event, out=out).outputs["culprit"] == commits[2]


def test_a_workflow_with_no_runs_is_quiet_and_an_unknown_one_is_an_error(project):
    project.line()
    project.hub.fail("/workflows/typo.yml/", 404)

    assert project.plan("schedule", workflow="ci.yml") is None
    with pytest.raises(ApiError, match=r"typo\.yml"):
        project.plan("schedule", workflow="typo.yml")


def test_every_list_may_fail_for_good(project):
    commits, run = project.red_main()
    issue = project.hub.add_issue()
    project.hub.fail(r"GET .*/(runs|jobs|issues|comments|pulls)$", 502)

    plan = project.plan_run(run)
    project.report(plan, found(commits, 2))

    assert (plan.search.good, plan.search.check.job) == ("", "test")
    assert [commits[2] in issue["body"] for issue in project.issues] == [True]
    assert project.plan("schedule").only_if_bad
    assert project.plan_comment(issue, "/bisect").search.check.job == "test"


@pytest.mark.parametrize("left_out", ["id", "head_sha name number", "steps user body html_url base head"])
def test_answers_may_lack_any_field(project, left_out):
    commits, run = project.red_main()
    project.hub.add_pull(7, [commits[2]])
    project.hub.add_comment(7, "Thanks.")
    event, project.hub.left_out = project.hub.run_event(run), left_out.split()

    done = project.report(project.plan("workflow_run", event), found(commits, 2))

    assert done.outputs["culprit"] == commits[2]
    assert len(project.comments + project.issues) == 1
