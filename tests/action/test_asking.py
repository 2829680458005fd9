"""`/bisect` and the label: who may ask, what is searched, and where the answer goes."""

import pytest

from tests.support.github_action import BREAK, START, found, job


def pull_request(project, changes, base_changes=(), fork=False, failed=True, check=None):
    """Returns the commits of the base and of the pull request, which has the number 7."""
    history = project.history
    base = [history.commit(START | ({"check.sh": check} if check else {}))]
    history.git("switch", "-q", "--detach")
    own = [history.commit(files) for files in changes]
    history.git("update-ref", "refs/pull/7/head", "HEAD")
    history.git("switch", "-q", "main")
    base += [history.commit(files) for files in base_changes]
    project.hub.add_pull(7, own, merged=False, fork=fork, labels=["bisect"], base_sha=base[-1])
    if failed:
        project.ci(own[-1], "failure", event="pull_request", head_branch="topic", fork=fork)
    return base, own


def label(project, event="pull_request", **how):
    return project.act(event, project.hub.label_event(7, "ann"), **how)


def test_the_label_is_answered_in_one_comment_and_taken_off(project):
    _, own = pull_request(project, [None, BREAK, None], [None])

    assert label(project).outputs["culprit"] == own[1]

    (comment,) = project.comments
    assert (comment["issue"], project.hub.issues[7]["labels"]) == (7, [])
    assert "Searching" in project.hub.bodies[0]
    assert own[1] in comment["body"]
    assert len(project.hub.requests) <= 25


def test_a_head_that_fails_only_when_merged_names_the_base_commit(project):
    base, _ = pull_request(project, [{"a": ""}], [None, {"b": ""}, None], check="test ! -e a -o ! -e b\n")

    done = label(project)

    assert [done.outputs[name] for name in ("status", "culprit", "parent")] == ["found", base[2], base[1]]
    assert "clashes with" in project.comments[0]["body"]


def test_a_base_that_broke_since_is_not_the_pull_requests_fault(project):
    base, _ = pull_request(project, [{"a": ""}], [None, BREAK])

    assert label(project).outputs["culprit"] == base[2]
    assert "not this pull request's fault" in project.comments[0]["body"]


def test_a_base_that_was_broken_before_is_not_its_fault_either(project):
    pull_request(project, [None], check="false\n")

    assert label(project).outputs["status"] == "good_fails"
    assert "not this pull request's fault" in project.comments[0]["body"]


def test_under_a_forks_own_token_the_summary_has_the_answer_and_env_is_withheld(project):
    _, own = pull_request(project, [BREAK], fork=True, check='test ! -e broken -a -z "$KEY"\n')
    project.hub.fail("^(POST|PATCH|DELETE)", 403)

    done = label(project, env={"INPUT_ENV": "KEY=a-secret"})

    assert done.outputs["culprit"] == own[0]
    assert own[0] in done.summary
    assert "pull-requests: write" in done.log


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


def test_a_pull_requests_own_failing_run_searches_from_the_merge_base(project):
    base, own = pull_request(project, [BREAK], [None], failed=False)
    project.hub.add_run(own[0], None, [job("failure"), job(None, "bisect")], id=1, event="pull_request")

    plan = project.plan("pull_request", project.hub.label_event(7, "eve") | {"action": "synchronize"})

    assert (plan.search.good, plan.search.bad, plan.search.base) == (base[0], own[0], base[1])


@pytest.mark.parametrize("fault", [None, 403, 404, 500])
def test_only_write_permission_starts_a_search_and_any_error_denies(project, fault):
    pull_request(project, [BREAK])
    user = "ann" if fault else "eve"
    if fault:
        project.hub.fail("/permission$", fault)

    assert project.plan_comment(7, "/bisect", user) is None
    assert project.plan("pull_request", project.hub.label_event(7, user)) is None
    assert all(request.endswith("/permission") for request in project.hub.requests)


def test_another_label_and_an_edited_comment_cost_no_request(project):
    pull_request(project, [BREAK])
    edited = project.hub.comment_event(project.hub.add_comment(7, "/bisect")) | {"action": "edited"}

    assert project.plan("pull_request", project.hub.label_event(7, "ann", "bug")) is None
    assert project.plan("issue_comment", edited) is None
    assert project.hub.requests == []


def test_bare_on_an_issue_it_takes_the_newest_failed_run(project):
    commits, _ = project.red_main()
    issue = project.hub.add_issue()

    done = project.say(issue, "  /Bisect \r\nWhat broke?")

    assert done.outputs["culprit"] == commits[2]
    assert project.hub.requests[1].endswith("/reactions")
    assert [comment["issue"] for comment in project.comments] == [issue]
    assert project.issues == []


def test_on_our_own_issue_it_repeats_that_search(project):
    commits, run = project.red_main()
    first = project.plan_run(run)
    project.report(first, found(commits, 2))
    project.ci(project.history.commit({"broken": None}), "success")

    search = project.plan_comment(project.issues[0]["number"], "/bisect flaky").search

    assert (search.good, search.bad, search.spot, search.flaky) == (
        commits[0],
        commits[4],
        first.search.spot,
        True,
    )


def test_a_runs_url_and_typed_ends(project):
    commits, run = project.red_main()
    project.ci(project.history.commit({"broken": None}), "success")
    url = f"{project.hub.url}/o/r/actions/runs/{run}"

    search = project.plan_comment(project.hub.add_issue(), f"/bisect {url} good={commits[1][:8]}").search

    assert (search.good, search.bad, search.spot.job) == (commits[1], commits[4], "test")


def test_when_main_is_green_it_uses_the_test_or_the_command(project):
    commits = project.line(1, {})
    project.ci(commits[1], "success")
    issue = project.hub.add_issue()

    by_test = project.plan_comment(issue, "/bisect test=t.py::test_a").search
    by_command = project.plan_comment(issue, "/bisect", command="make check").search

    assert (by_test.bad, by_test.good, by_test.spot.job) == (commits[1], "", "test")
    assert by_test.hints.tests == ("t.py::test_a",)
    assert (by_command.bad, by_command.good, by_command.spot.workflow) == (commits[1], "", "")


@pytest.mark.parametrize(
    ("body", "answer"),
    [
        ("/bisect", "test=ID"),
        ("/bisect command='rm -rf .'", "[good=REF]"),
        ("/bisect good=--output=x", "[good=REF]"),
        ("/bisect bad=nowhere", "not a commit"),
        ("/bisect accept", "no slowdown"),
        ("/bisect https://example.invalid/a/b/actions/runs/5", "belongs to"),
    ],
)
def test_what_cannot_be_searched_gets_a_reply(project, body, answer):
    project.line(0, {})

    plan = project.plan_comment(project.hub.add_issue(), body)
    project.report(plan)

    assert plan.search is None
    assert answer in project.comments[0]["body"]
    assert project.plan("issue_comment", project.hub.comment_event(project.comments[0]["id"])) is None
