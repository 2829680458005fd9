"""Quiet by default: one breakage, one post, one search."""

from firstbad.action.marker import Record
from firstbad.model import Status
from firstbad.result import BlastItem, Result
from tests.support.github_action import WORKFLOW, found, job, pytest_log


def reported(project, log=None, pull=True):
    commits = project.line()
    project.ci(commits[0], "success")
    if pull:
        project.hub.add_pull(7, [commits[2]])
    plan = project.plan_run(project.ci(commits[4], "failure", log=log))
    project.report(plan, found(commits, 2, blast_radius=(BlastItem("changed", "broken", "added"),)))
    return commits, plan


def push(project, conclusion, files=None, **fields):
    sha = project.history.commit(files)
    return sha, project.plan_run(project.ci(sha, conclusion, **fields))


def test_five_red_pushes_and_a_revert_edit_one_comment(project):
    commits, _ = reported(project)
    (comment,) = project.comments
    comment["body"] = comment["body"].replace("- [ ]", "- [x]")

    for _ in range(5):
        project.hub.requests.clear()
        red, plan = push(project, "failure")
        assert plan.search is None
        assert project.report(plan).outputs["culprit"] == commits[2]
        assert len(project.hub.requests) <= 25
    assert comment["body"].count("Still failing") == 1
    assert red in comment["body"]
    green, plan = push(project, "success", {"broken": None})
    project.report(plan)

    assert project.comments == [comment]
    assert "Fixed" in comment["body"]
    assert green in comment["body"]
    assert "Still failing" not in comment["body"]
    assert "- [x]" in comment["body"]
    assert push(project, "success")[1] is None
    assert push(project, "failure")[1].search is not None


def test_our_issue_is_closed_by_a_real_green_but_not_by_a_skipped_or_an_old_one(project):
    commits, _ = reported(project, pull=False)

    assert push(project, "success", jobs=[{"name": "test", "conclusion": "skipped"}])[1] is None
    assert project.plan_run(project.ci(commits[1], "success")) is None
    project.report(push(project, "success")[1])

    assert [issue["state"] for issue in project.issues] == ["closed"]


def test_removing_the_job_counts_as_fixed(project):
    reported(project, pull=False)
    edit = {".github/workflows/ci.yml": WORKFLOW.replace("  test:", "  other:")}

    project.report(push(project, "success", edit, jobs=[job("success", "other")])[1])

    assert project.issues[0]["state"] == "closed"


def test_the_next_breakage_closes_an_issue_whose_green_run_went_unheard(project):
    reported(project, pull=False)
    green = project.history.commit({"broken": None})
    project.ci(green, "success")

    bad, plan = push(project, "failure")
    project.report(plan, found([green, bad], 1))

    assert [issue["state"] for issue in project.issues] == ["closed", "open"]


def test_a_new_failure_on_top_is_searched_from_the_last_run_where_it_passed(project):
    reported(project, pytest_log("t.py::test_old"))
    last, plan = push(project, "failure", log=pytest_log("t.py::test_old"))
    assert plan.search is None
    both = pytest_log("t.py::test_old", "t.py::test_new")

    bad, plan = push(project, "failure", log=both)

    assert (plan.search.good, plan.search.hints.tests) == (last, ("t.py::test_new",))
    project.report(plan, found([last, bad], 1))
    assert (len(project.comments), len(project.issues)) == (1, 1)
    assert push(project, "failure", log=both)[1].search is None


def test_a_marker_that_someone_else_typed_silences_nothing(project):
    commits, _ = reported(project)
    project.comments[0]["user"] = "mallory"

    assert project.plan_run(project.ci(commits[4], "failure")).search is not None


def test_two_searches_at_once_leave_one_comment(project):
    commits, plan = reported(project)

    project.report(plan, found(commits, 2))

    assert len(project.comments) == 1


def test_ticks_survive_a_new_rendering(project):
    commits, plan = reported(project)
    project.comments[0]["body"] = project.comments[0]["body"].replace("- [ ]", "- [x]")
    items = (BlastItem("test", "t.py", "covers it"), BlastItem("changed", "broken", "added"))

    project.report(plan, found(commits, 2, blast_radius=items))

    boxes = [line for line in project.comments[0]["body"].splitlines() if line.startswith("- [")]
    assert [("broken" in line, line[3]) for line in boxes] == [(False, " "), (True, "x")]


def test_the_tip_is_checked_before_posting(project):
    commits, run = project.red_main()
    plan = project.plan_run(run)
    project.ci("2" * 40, "success")

    assert project.report(plan, found(commits, 2)).outputs["culprit"] == commits[2]
    assert project.issues == []
    project.hub.add_pull(7, [commits[2]])
    project.report(plan, found(commits, 2))
    assert "Fixed" in project.comments[0]["body"]


def test_an_unfinished_search_is_repeated_and_its_issue_gives_way(project):
    commits, run = project.red_main()
    project.hub.add_pull(7, [commits[2]])
    project.report(project.plan_run(run), Result(Status.INCOMPLETE, "Out of time."))

    project.report(push(project, "failure")[1], found(commits, 2))

    (issue,) = project.issues
    assert issue["state"] == "closed"
    assert Record.of(project.comments[0]["body"]).culprit == commits[2]


def test_an_unsupported_job_is_tried_again_only_after_a_workflow_edit(project):
    _, run = project.red_main()
    project.report(project.plan_run(run), Result(Status.UNSUPPORTED, "No."))

    assert push(project, "failure")[1].search is None
    assert push(project, "failure", {".github/workflows/bisect.yml": "on: push"})[1].search is not None


def test_a_personal_token_finds_its_own_comments(project):
    project.hub.login = "robot"
    project.hub.token = token = "ghp_" + "x" * 8
    commits, run = project.red_main()
    project.report(project.plan_run(run, token=token), found(commits, 2), token=token)

    assert project.plan_run(run, token=token).search is None


def test_a_scheduled_command_is_silent_while_it_passes_and_closes_its_own_issue(project):
    commits = project.line()
    passing = Result(Status.BAD_PASSES, "It passes.")

    for result, states in ((passing, []), (found(commits, 2), ["open"]), (passing, ["closed"])):
        project.report(project.plan("schedule", command="sh check.sh"), result)
        assert [issue["state"] for issue in project.issues] == states


def test_the_author_is_pinged_only_on_request(project):
    commits, plan = reported(project)

    project.report(plan, found(commits, 2), ping="true")

    assert ["@ann" in body for body in project.hub.bodies] == [False, True]
