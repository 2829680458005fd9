import pytest

from tests.support.github_action import BREAK, pull_request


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
