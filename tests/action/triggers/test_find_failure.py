from tests.support.github_action import WORKFLOW

OURS = ".github/workflows/bisect.yml"


def test_skipped_runs_of_comments_do_not_hide_a_red_branch(project):
    commits = project.line(2, {0: {".github/workflows/docs.yml": WORKFLOW}})
    project.ci(commits[0], "success")
    project.ci(commits[0], "failure", path=".github/workflows/docs.yml")
    red = project.ci(commits[2], "failure")
    project.ci(commits[2], "failure", path=".github/workflows/removed.yml")
    for _ in range(105):
        project.hub.add_run(commits[2], "skipped", event="issue_comment", path=OURS)
    project.ci(commits[2], "success", path=".github/workflows/docs.yml")
    issue = project.hub.add_issue()

    assert project.plan_comment(issue, "/bisect").search.run == red
    assert project.plan_comment(issue, "/bisect bad=main", workflow="ci.yml").search.run == red
