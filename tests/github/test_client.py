import time

import pytest

from firstbad.github.api import Api
from firstbad.github.errors import ApiError
from firstbad.github.types import Place


def test_a_list_that_is_none_counts_as_absent(hub, api):
    hub.fail("/jobs$", 200)

    with pytest.raises(ApiError, match="`GET /repos/o/r/actions/runs/1/jobs` is not a list"):
        api.jobs(1)
    assert api.known_jobs(1) == []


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
        Api(hub.api_url, "right", "o/r", lambda _: True).default_branch()
    assert len(hub.requests) == 1


def test_a_limited_post_is_sent_again(hub, api):
    hub.fail("POST", 429, times=1)

    api.comment(hub.add_issue(), "text", on_pull=False)

    assert len(hub.comments) == 1


def test_a_wrong_token_and_a_missing_permission_are_told_apart(hub, api):
    with pytest.raises(ApiError, match="did not accept the token"):
        Api(hub.api_url, "wrong", "o/r").default_branch()
    hub.fail("PATCH", 403)
    with pytest.raises(ApiError, match="Add `issues: write` under `permissions:`"):
        api.edit(Place(1), body="")
