import pytest

from tests.support import github_openapi

SHA = "a" * 40


needs_description = pytest.mark.skipif(
    not github_openapi.described(), reason="FIRSTBAD_OPENAPI does not name GitHub's OpenAPI description"
)


@needs_description
def test_every_request_and_answer_fits_githubs_description(hub, api):
    hub.checks_description, hub.login = True, "robot"
    job = {
        "name": "test",
        "conclusion": "failure",
        "steps": [["Test", "failure"], ["Next", None]],
        "log": "text",
    }
    run = hub.add_run(SHA, "failure", [job])
    hub.add_pull(7, [SHA], labels=["bisect"])

    assert (api.default_branch(), api.token_owner(), api.permission("eve")) == ("main", "robot", "read")
    assert next(api.runs("ci.yml", branch="main", status="failure")) == [api.run(run)]
    assert next(api.runs(head_sha=SHA)) == [api.run(run)]
    assert api.jobs(run) == api.jobs(run, 1)
    assert api.job_log(api.jobs(run)[0].id) == "text"
    assert api.pulls_of(SHA) == [api.pull(7)]
    comment, issue = api.comment(7, "one", on_pull=True), api.open_issue("Title", "two")
    assert list(api.comments_on(7)) == next(api.recent_comments()) == [api.read(comment.place)]
    assert list(api.issues_by("robot", "all")) == [api.read(issue.place)]
    assert api.edit(comment.place, body="three").body == "three"
    assert not api.edit(issue.place, body="", title="T", state="closed").open
    api.react(7, comment.place.comment, "eyes")
    api.remove_label(7, "bisect")

    assert not hub.violations, "\n".join(hub.violations)


@needs_description
def test_the_check_against_the_description_can_fail():
    path = "/repos/o/r/issues/7/comments"

    assert github_openapi.violations("GET", "/repos/o/r/nothing", {}, None, 200, {})
    assert github_openapi.violations("GET", path, {"colour": "red"}, None, 200, [])
    assert github_openapi.violations("POST", path, {}, {"text": "x"}, 422, {})
    assert github_openapi.violations("GET", path, {}, None, 200, [{"id": 1}])


def test_lists_are_paged(hub, api):
    run = hub.add_run(SHA, "failure", [{"name": f"leg {n}", "conclusion": "success"} for n in range(256)])

    assert len(api.jobs(run)) == 256
    assert len(hub.requests) == 3


def test_each_call_is_one_request_however_little_the_answer_holds(hub, api):
    hub.add_run(SHA, "failure")
    hub.add_pull(7, [SHA], labels=["ci/bisect"])
    hub.shapes.run = lambda run: {"id": run["id"], "head_sha": SHA}
    hub.shapes.pull = hub.shapes.issue = lambda item, _: {"number": item["number"]}
    hub.shapes.comment = lambda comment: {"id": comment["id"]}

    (run,) = next(api.runs("ci.yml"))
    assert api.run(run.id) == run
    assert api.pulls_of(SHA) == [api.pull(7)]
    comment, issue = api.comment(7, "one", on_pull=True), api.open_issue("Title", "two")
    assert list(api.comments_on(7)) == [api.edit(comment.place, body="three")]
    assert issue in api.issues_by(hub.login, "all")
    api.react(7, comment.place.comment, "eyes")
    api.remove_label(7, "ci/bisect")

    assert len(hub.requests) == 11
    assert hub.issues[7]["labels"] == []


def test_an_expired_log_is_empty(hub, api):
    run = hub.add_run(SHA, "failure", [{"name": "test", "conclusion": "failure"}])

    assert api.job_log(api.jobs(run)[0].id) == ""
