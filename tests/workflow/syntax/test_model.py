import pytest

from firstbad.errors import FirstbadError
from tests.support.workflows import CI, job, jobs, parsed


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("on: push", f"{CI} is not a workflow: it has no `jobs`."),
        (jobs("a: 1"), f"Job `a` of {CI} is not a mapping."),
        (job("[1]"), f"The `steps` in job `test` of {CI} are not a list of mappings."),
        (job("[run: a, name: b]"), f"Step 2 in job `test` of {CI} has no `run` or `uses`."),
        (job("- run: a\n" * 1001), f"The `steps` in job `test` of {CI} are past the limit of 1,000."),
    ],
    ids=["no jobs", "job", "steps", "step", "limit"],
)
def test_a_file_that_is_no_workflow_is_refused_with_the_place(text, cause):
    with pytest.raises(FirstbadError) as raised:
        parsed(text)
    assert raised.value.cause == cause
