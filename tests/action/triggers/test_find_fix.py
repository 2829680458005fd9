from firstbad.model import Commit, Status
from firstbad.result import Result
from tests.support.github_action import BREAK

MENDED_AT_2 = {0: BREAK, 2: {"broken": None}}


def test_a_comment_is_answered_in_its_thread_and_nobody_is_blamed(project):
    commits = project.line(3, MENDED_AT_2)
    project.history.git("tag", "v1.0", commits[0])
    project.hub.add_pull(5, [commits[2]])
    issue = project.hub.add_issue()

    done = project.say(issue, "/bisect FIX bad=v1.0")

    assert (done.outputs["culprit"], done.outputs["parent"]) == (commits[2], commits[1])
    assert ([comment["issue"] for comment in project.comments], project.issues) == ([issue], [])
    body = project.comments[0]["body"]
    assert commits[2] in body
    assert "@" not in body


def test_the_input_posts_nothing_and_a_result_is_held_to_the_range(project):
    commits = project.line(3, MENDED_AT_2)
    plan = project.plan("workflow_dispatch", find_fix="true", bad=commits[1])
    assert (plan.search.bad, plan.search.good, plan.search.fix) == (commits[1], commits[3], True)

    def reported(number):
        culprit, parent = (Commit(commits[at], "", "") for at in (number, number - 1))
        return project.report(plan, Result(Status.FOUND, "Fixed.", culprit=culprit, parent=parent))

    assert (reported(2).outputs["culprit"], reported(1).outputs["culprit"]) == (commits[2], "")
    assert (project.comments, project.issues) == ([], [])


def test_the_failing_end_is_typed_or_linked(project):
    commits = project.line(3, MENDED_AT_2)
    url, issue = (
        f"{project.hub.url}/o/r/actions/runs/{project.ci(commits[1], 'failure')}",
        project.hub.add_issue(),
    )

    linked = project.plan_comment(issue, f"/bisect fix {url}").search

    assert (linked.bad, linked.good, linked.check.step, linked.fix) == (commits[1], commits[3], "Test", True)
    assert "bad=v1.2" in project.plan_comment(issue, "/bisect fix").reply.render()
