import pytest

from tests.support.github_action import found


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

    assert (search.good, search.bad, search.check, search.flaky) == (
        commits[0],
        commits[4],
        first.search.check,
        True,
    )


def test_a_runs_url_and_typed_ends(project):
    commits, run = project.red_main()
    project.ci(project.history.commit({"broken": None}), "success")
    url = f"{project.hub.url}/o/r/actions/runs/{run}"

    search = project.plan_comment(project.hub.add_issue(), f"/bisect {url} good={commits[1][:8]}").search

    assert (search.good, search.bad, search.check.job) == (commits[1], commits[4], "test")


def test_when_main_is_green_it_uses_the_test_or_the_command(project):
    commits = project.line(1, {})
    project.ci(commits[1], "success")
    issue = project.hub.add_issue()

    by_test = project.plan_comment(issue, "/bisect test=t.py::test_a").search
    by_command = project.plan_comment(issue, "/bisect", command="make check").search

    assert (by_test.bad, by_test.good, by_test.check.job) == (commits[1], "", "test")
    assert by_test.hints.tests == ("t.py::test_a",)
    assert (by_command.bad, by_command.good, by_command.check.workflow) == (commits[1], "", "")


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
