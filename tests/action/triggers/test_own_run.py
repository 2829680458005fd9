"""The API lags behind the steps of a job that still runs."""

import pytest

from tests.support.github_action import WORKFLOW, job

CI = ".github/workflows/ci.yml"
ENV = {"GITHUB_WORKFLOW_REF": f"o/r/{CI}@refs/heads/main", "GITHUB_JOB": "test"}


@pytest.mark.parametrize(
    ("condition", "lag", "step", "listings"),
    [
        ("failure()", 2, "Test", 3),
        ("failure()", 99, "Test", 6),
        ("always()", 99, None, 6),
        ("true", 99, None, 1),
    ],
)
def test_a_failure_is_waited_for_when_our_step_may_follow_one(project, condition, lag, step, listings):
    ours = f"      - if: {condition}\n        uses: firstbad/firstbad/host@v1\n"
    commits = project.line(1, {0: {CI: WORKFLOW + ours}})
    project.hub.add_run(commits[1], None, [job("failure", lag=lag) | {"conclusion": None}], id=1)

    plan = project.plan("push", env=ENV)

    assert (plan and plan.search.check.job) == (step and "test")
    assert project.hub.requests.count("GET /repos/o/r/actions/runs/1/jobs") == listings
