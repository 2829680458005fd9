from dataclasses import replace

from firstbad.model import Commit, Status
from firstbad.result import Result
from tests.support.github_action import found


def test_a_result_that_does_not_fit_the_plan_names_nobody(project, planned):
    commits, plan = planned
    project.hub.add_pull(7, commits)
    results = [
        None,
        b"{",
        b"[" * 100_000,
        b'{"schema": 1, "status": 5}',
        found(commits, 1),
        found(commits, 4),
        replace(found(commits, 2), parent=Commit(commits[3], "", "")),
        Result(Status.RANGE, "One of these.", candidates=(commits[2], "9" * 40)),
    ]

    for result in results:
        outputs = project.report(plan, result).outputs
        assert (outputs["status"], outputs["culprit"]) == ("incomplete", "")
    assert (len(project.issues), project.comments) == (1, [])


def test_subject_and_author_come_from_git_and_not_from_the_result(project, planned):
    commits, plan = planned

    project.report(plan, replace(found(commits, 2), culprit=Commit(commits[2], "Forged", "Somebody Else")))

    assert "Test Author" in project.issues[0]["body"]
    assert "Forged" not in str(project.issues) + str(project.hub.bodies)
