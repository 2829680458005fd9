from tests.support.workflows import CI, choose, jobs


def test_a_workflow_that_calls_itself_is_refused_by_the_limit():
    assert "limit of 10" in choose(jobs(f"loop: {{uses: ./{CI}}}"))[0].error.cause
