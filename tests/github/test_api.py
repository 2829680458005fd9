import time

import pytest

from firstbad.github.api import Api
from firstbad.github.connection import ApiError, Connection
from firstbad.github.logs import failed_step_output
from firstbad.github.types import Place, Run, moment
from tests.support import github_openapi
from tests.support.github_server import StandIn

SHA = "a" * 40
needs_description = pytest.mark.skipif(
    not github_openapi.described(), reason="FIRSTBAD_OPENAPI does not name GitHub's OpenAPI description"
)


@pytest.fixture
def hub():
    with StandIn({"token": "right"}) as hub:
        hub.checks_description = False
        yield hub


@pytest.fixture
def waits():
    return []


@pytest.fixture
def api(hub, waits):
    return Api(Connection(hub.api_url, "right", waits.append), "o/r")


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
    assert api.job_log(api.jobs(run)[0].outline.id) == "text"
    assert api.pulls_of(SHA) == [api.pull(7)]
    comment, issue = api.comment(7, "one", on_pull=True), api.open_issue("Title", "two")
    assert list(api.comments_on(7)) == next(api.recent_comments()) == [api.read(comment.place)]
    assert list(api.issues_by("robot", "all")) == [api.read(issue.place)]
    assert api.edit(comment.place, body="three").body == "three"
    assert not api.edit(issue.place, body="", title="T", state="closed", state_reason="completed").open
    api.react(comment.place.comment, "eyes")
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


@pytest.mark.parametrize(
    ("status", "headers", "message", "wait"),
    [
        (403, {"Retry-After": "7"}, "You have exceeded a secondary rate limit", 7),
        (403, {}, "You have exceeded a secondary rate limit", 60),
        (429, {}, "", 60),
        (403, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "1"}, "API rate limit exceeded", 1),
        (503, {}, "", 0.5),
    ],
)
def test_rate_limits_and_outages_are_waited_out(hub, api, waits, status, headers, message, wait):
    hub.fail("GET", status, times=1, headers=headers, message=message)

    assert api.default_branch() == "main"
    assert waits == [wait]


def test_a_limit_that_ends_in_an_hour_is_named_and_not_waited_for(hub, api, waits):
    hub.fail("GET", 403, headers={"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": int(time.time()) + 3600})

    with pytest.raises(ApiError, match="rate limit"):
        api.default_branch()
    assert waits == []


def test_a_cancellation_ends_the_wait(hub):
    hub.fail("GET", 429)

    with pytest.raises(ApiError, match="rate limit"):
        Api(Connection(hub.api_url, "right", lambda _: True), "o/r").default_branch()
    assert len(hub.requests) == 1


def test_a_limited_post_is_sent_again(hub, api):
    hub.fail("POST", 429, times=1)

    api.comment(hub.add_issue(), "text", on_pull=False)

    assert len(hub.comments) == 1


def test_a_wrong_token_and_a_missing_permission_are_told_apart(hub, api):
    with pytest.raises(ApiError, match="did not accept the token"):
        Api(Connection(hub.api_url, "wrong"), "o/r").default_branch()
    hub.fail("PATCH", 403)
    with pytest.raises(ApiError, match="Add `issues: write` under `permissions:`"):
        api.edit(Place(1), body="")


def test_an_expired_log_is_empty(hub, api):
    run = hub.add_run(SHA, "failure", [{"name": "test", "conclusion": "failure"}])

    assert api.job_log(api.jobs(run)[0].outline.id) == ""


def test_a_runs_path_may_carry_a_repository_and_a_ref_and_a_missing_head_is_a_fork():
    run = Run.read({"id": 1, "head_sha": SHA, "path": "o/r/.github/workflows/ci.yml@main"}, {"id": 1})

    assert (run.path, run.fork) == (".github/workflows/ci.yml", True)


def step(second, script, *output):
    lines = [
        f"##[group]Run {script}",
        script,
        "##[endgroup]",
        *output,
        "##[error]Process completed with exit code 1.",
    ]
    return "\ufeff" + "".join(f"2026-01-01T00:00:{second}.1234567Z {line}\r\n" for line in lines)


def test_a_log_is_cut_to_the_failed_steps_own_output():
    log = step(10, "may-fail", "allowed") + step(20, "pytest", "##[group]inner", "FAILED a", "##[endgroup]")
    log += step(30, "upload", "later")
    when = moment("2026-01-01T00:00:20Z")

    assert failed_step_output(log, when, when) == "inner\nFAILED a"
    assert failed_step_output(step(10, "pytest", "FAILED a")) == "FAILED a"
    assert failed_step_output("plain\ntext") == "plain\ntext"
