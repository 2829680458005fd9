"""A check with `continue-on-error`, whose failure a step after a publishing one reports."""

import pytest

from tests.support.workflows import job, replay

STEPS = """
    - {name: Lint, id: lint, run: sh lint.sh, continue-on-error: true}
    - {name: Push, run: git push}
    - {name: Fail, if: "steps.%s.outcome == 'failure'", run: exit 1}
    """


@pytest.mark.parametrize(
    ("read", "step", "code"), [("lint", None, 3), ("other", None, 0), ("lint", "Fail", 1)]
)
def test_the_replay_fails_where_the_job_would(history, read, step, code):
    assert replay(history, job(STEPS % read), {"lint.sh": "exit 3"}, step=step).code == code
