import pytest

from tests.support.github_action import BREAK, label, pull_request


def test_under_a_forks_own_token_the_summary_has_the_answer_and_env_is_withheld(project):
    _, own = pull_request(project, [BREAK], fork=True, check='test ! -e broken -a -z "$KEY"\n')
    project.hub.fail("^(POST|PATCH|DELETE)", 403)

    done = label(project, env={"INPUT_ENV": "KEY=a-secret"})

    assert done.outputs["culprit"] == own[0]
    assert own[0] in done.summary
    assert ("can only read" in done.summary, "pull-requests: write" in done.summary) == (True, False)


@pytest.mark.parametrize(
    ("event", "env", "why"),
    [
        ("pull_request_target", {}, "can write"),
        ("pull_request", {"RUNNER_ENVIRONMENT": "self-hosted"}, "self-hosted"),
    ],
)
def test_fork_code_is_declined_where_it_could_do_harm(project, tmp_path, event, env, why):
    pull_request(project, [BREAK], fork=True, check=f"touch {tmp_path}/ran\n")

    project.phase("all", event, project.hub.label_event(7, "ann"), env=env)

    assert why in project.comments[0]["body"]
    assert not (tmp_path / "ran").exists()


def test_a_forks_commit_typed_by_its_id_is_fork_code_too(project):
    base, own = pull_request(project, [BREAK], fork=True, failed=False)
    issue = project.hub.add_issue()

    assert project.plan_comment(issue, f"/bisect bad={own[0]}", command="true").search.fork
    assert not project.plan_comment(issue, f"/bisect bad={base[0]}", command="true").search.fork


def test_a_forks_pull_request_is_searched_in_three_jobs(project):
    _, own = pull_request(project, [None, BREAK], fork=True)
    plan = project.plan_comment(7, "/bisect")
    project.hub.requests.clear()

    same_job = project.phase("bisect", "issue_comment", plan=plan.encode(), env={"GITHUB_JOB": "plan"})
    searched = project.act("issue_comment", phase="bisect", plan=plan.encode())
    assert project.hub.requests == []
    done = project.phase("report", "issue_comment", plan=plan.encode(), out=searched.outputs["out"])

    assert same_job.outputs["status"] == "unsupported"
    assert done.outputs["culprit"] == own[1]
    (comment,) = project.comments
    assert own[1] in comment["body"]
