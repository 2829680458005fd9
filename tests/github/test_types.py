from firstbad.github.types import WorkflowRun

SHA = "a" * 40


def test_a_runs_path_may_carry_a_repository_and_a_ref_and_a_missing_head_is_a_fork():
    run = WorkflowRun.read({"id": 1, "head_sha": SHA, "path": "o/r/.github/workflows/ci.yml@main"}, {"id": 1})

    assert (run.path, run.fork) == (".github/workflows/ci.yml", True)
