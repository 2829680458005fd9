from tests.support.github_action import BREAK, job, label, pull_request


def test_the_label_is_answered_in_one_comment_and_taken_off(project):
    _, own = pull_request(project, [None, BREAK, None], [None])

    assert label(project).outputs["culprit"] == own[1]

    (comment,) = project.comments
    assert (comment["issue"], project.hub.issues[7]["labels"]) == (7, [])
    assert "Searching" in project.hub.bodies[0]
    assert own[1] in comment["body"]
    assert len(project.hub.requests) <= 25


def test_a_pull_requests_own_failing_run_searches_from_the_merge_base(project):
    base, own = pull_request(project, [BREAK], [None], failed=False)
    project.hub.add_run(own[0], None, [job("failure"), job(None, "bisect")], id=1, event="pull_request")

    plan = project.plan("pull_request", project.hub.label_event(7, "eve") | {"action": "synchronize"})

    assert (plan.search.good, plan.search.bad, plan.search.base) == (base[0], own[0], base[1])


def test_a_merge_group_is_searched_from_its_base_and_answered_on_its_pull_request(project):
    commits = project.line()
    project.hub.add_run(commits[4], None, [job("failure")], id=1, event="merge_group")
    ref = f"refs/heads/gh-readonly-queue/main/pr-12-{commits[1]}"
    group = {"head_sha": commits[4], "base_sha": commits[1], "head_ref": ref}

    plan = project.plan("merge_group", {"merge_group": group})

    assert (plan.search.good, plan.search.bad, plan.thread.number) == (commits[1], commits[4], 12)
