import pytest

from firstbad.workflow.steps.other_version import matching_range
from tests.support.workflows import choose, job


@pytest.mark.parametrize(
    ("old", "scripts"),
    [
        ("[run: ./a, run: ./b -q, run: ./away]", ["./a", "./b -q"]),
        ("[run: ./b -q, run: ./gone]", ["./b -q"]),
        ("[run: ./a, run: ./away]", ["./a", "true"]),
        ("[run: ./a, run: ./away, run: ./b -q]", ["./a", "true"]),
    ],
)
def test_another_version_of_the_job_never_runs_what_follows_the_failed_step(old, scripts):
    new = choose(job("[run: ./a, run: ./b -v, run: ./away]"), step="./b -v")[1]
    step_range = matching_range(new, choose(job(old))[1], None)
    assert [step.run for step in step_range.steps[: step_range.last + 1]] == scripts
