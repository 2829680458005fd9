import pytest

from firstbad.result import BlastItem
from tests.support.github_action import found


@pytest.mark.parametrize("on_pull", [True, False])
@pytest.mark.parametrize("created", [True, False])
def test_a_502_makes_no_duplicate_and_loses_no_post(project, planned, on_pull, created):
    commits, plan = planned
    if on_pull:
        project.hub.add_pull(7, [commits[2]])
    project.hub.fail("^POST", 502, times=1, after=created)

    assert project.report(plan, found(commits, 2)).outputs["comment-url"]
    assert len(project.comments + project.issues) == 1


def test_when_posting_fails_summary_and_outputs_have_the_answer_and_the_permission(project, planned):
    commits, plan = planned
    project.hub.fail("^POST", 403)

    done = project.report(plan, found(commits, 2))

    assert done.outputs["culprit"] == commits[2]
    assert commits[2] in done.summary
    assert "issues: write" in done.summary


def test_a_long_report_fits_even_after_later_edits(project, planned):
    commits, plan = planned
    items = tuple(BlastItem("changed", f"{number}{'é' * 190}", "ü" * 900) for number in range(500))

    project.report(plan, found(commits, 2, blast_radius=items, notes=("ß" * 900,) * 200))
    project.report(project.plan_run(project.ci(commits[4], "success")))

    assert commits[2] in project.issues[0]["body"]
    assert project.issues[0]["state"] == "closed"


def test_an_open_pull_request_that_merely_contains_the_culprit_is_left_alone(project, planned):
    commits, plan = planned
    project.hub.add_pull(7, [commits[2]], merged=False)

    project.report(plan, found(commits, 2))

    assert (len(project.issues), project.comments) == (1, [])


def test_in_a_fork_the_upstreams_pull_request_is_not_taken_for_ours(project, planned):
    commits, plan = planned
    project.hub.add_upstream_pull(project.hub.add_issue(), [commits[2]])

    project.report(plan, found(commits, 2), ping="true")

    (issue,) = project.issues
    assert (project.comments, "stranger" in issue["body"], "#1" in issue["body"]) == ([], False, False)


def test_a_locked_pull_request_gives_way_to_an_issue_and_no_issues_to_the_summary(project, planned):
    commits, plan = planned
    project.hub.issues[project.hub.add_pull(7, [commits[2]])]["locked"] = True
    project.hub.has_issues = False

    summary = project.report(plan, found(commits, 2)).summary
    assert ("issues turned off" in summary, commits[2] in summary, "permissions" in summary) == (
        True,
        True,
        False,
    )

    project.hub.has_issues = True
    project.report(plan, found(commits, 2))
    project.report(plan, found(commits, 2))
    assert ["in [#7]" in issue["body"] for issue in project.issues] == [True]
