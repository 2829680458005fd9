from tests.support.github_action import WORKFLOW, job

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


def test_a_branch_is_called_green_only_when_every_workflow_is_seen_to_be(project):
    hub, docs = project.hub, ".github/workflows/docs.yml"
    (sha,) = project.line(0, {0: {docs: WORKFLOW}})
    issue = hub.add_issue()

    def reply():
        return project.plan_comment(issue, "/bisect").reply.sentences[0]

    assert "lists no run" in reply()
    project.ci(sha, "success")
    assert "is green" in reply()
    project.ci(sha, "startup_failure", jobs=[])
    assert "before any job" in reply()

    hung = project.ci(sha, "cancelled", jobs=[job("cancelled", seconds=6 * 3600)])
    for _ in range(100):
        hub.add_run(sha, "skipped", event="issue_comment", path=OURS)
    project.ci(sha, "success", path=docs)
    assert project.plan_comment(issue, "/bisect").search.run == hung
    hub.fail("/actions/workflows/", 502)
    assert project.plan_comment(issue, "/bisect").search.check.job == "test"
