import pytest

from firstbad.workflow.jobs.api_jobs import ApiJob, ApiStep, choose_failed, job_timeout, step_conclusion
from firstbad.workflow.jobs.gates import is_gate
from firstbad.workflow.jobs.legs import written_legs
from firstbad.workflow.jobs.names import legs_named
from tests.support.workflows import job, jobs, parsed

WORKFLOW = parsed(
    jobs("""
    lint: {runs-on: ubuntu-latest, timeout-minutes: 5, steps: [uses: acme/lint@v1]}
    test:
      runs-on: ${{ matrix.os }}
      strategy: {matrix: {os: [windows-latest, ubuntu-latest], py: ["3.11", "3.12"]}}
      steps: [run: pytest, run: pytest, {name: Upload coverage, run: codecov}]
    all:
      needs: [lint, test]
      if: always()
      runs-on: ubuntu-latest
      steps: [run: "jq -e 'all(.result == \\"success\\")' <<< '${{ toJSON(needs) }}'"]
    """)
)
LINUX, WINDOWS = "test (ubuntu-latest, 3.12)", "test (windows-latest, 3.11)"


def listed(name, conclusion, *steps):
    """Steps are `name` when they passed, and `name:conclusion` otherwise."""
    parts = (step.partition(":") for step in ("Set up job", *steps))
    return ApiJob(name, conclusion, tuple(ApiStep(name, said or "success") for name, _, said in parts))


GATE = listed("all", "failure", "Run jq:failure")
RED = listed(LINUX, "failure", "Run pytest", "Run pytest:failure")


def test_gates_cancelled_legs_and_legs_that_cannot_be_replayed_are_looked_through():
    run = [
        GATE,
        listed("lint", "failure", "Run acme/lint@v1:failure"),
        listed(WINDOWS, "failure", "Run pytest:failure"),
        listed("test (ubuntu-latest, 3.11)", "cancelled", "Run pytest:cancelled"),
        RED,
    ]
    failed = choose_failed(WORKFLOW, run, system="Linux")
    assert (failed.job, failed.step, failed.occurrence) == (RED, "Run pytest", 1)
    assert failed.others == ("lint", WINDOWS)
    assert choose_failed(WORKFLOW, run, system="Windows").job.name == WINDOWS
    assert choose_failed(WORKFLOW, run, "lint").job.name == "lint"
    assert choose_failed(WORKFLOW, run, "all", "Linux").job == RED


def test_the_only_failed_leg_is_given_though_it_cannot_be_replayed():
    failed = choose_failed(WORKFLOW, [GATE, listed(WINDOWS, "failure", "Run pytest:failure")], system="Linux")
    (leg,) = legs_named(written_legs(WORKFLOW, "Linux"), failed.job.name)
    assert "runs on Windows" in leg.obstacle("Linux").cause


def test_a_leg_that_ran_out_of_time_is_taken_when_nothing_else_failed():
    assert (
        choose_failed(WORKFLOW, [GATE, listed(LINUX, "cancelled", "Run pytest:cancelled")]).step
        == "Run pytest"
    )


def test_the_runners_own_steps_are_no_steps_of_the_file():
    assert (
        choose_failed(WORKFLOW, [listed(LINUX, "failure", "Run pytest", "Post Run pytest:failure")]).step
        is None
    )
    assert choose_failed(WORKFLOW, [listed(LINUX, "success")]) is None


@pytest.mark.parametrize(
    ("settings", "steps", "gate"),
    [
        ("needs: a", "- uses: re-actors/alls-green@release/v1", True),
        ("needs: a\nif: failure()", "- run: exit 1", True),
        ("needs: a", "- run: echo ${{ needs.a.outputs.b }}", False),
        ("needs: a", "- run: ./smoke.sh", False),
        ("needs: a\nif: always()", "- uses: actions/checkout@v4\n- run: ./smoke.sh", False),
        ("", "- run: exit 1", False),
    ],
)
def test_gates(settings, steps, gate):
    assert is_gate(parsed(job(steps, settings)).jobs["test"]) is gate


@pytest.mark.parametrize(
    ("older", "conclusion"),
    [
        (listed(LINUX, "failure", "Run pytest", "Run pytest", "Upload coverage:failure"), "success"),
        (RED, "failure"),
        (listed(LINUX, "success", "Run pytest", "Run pytest:skipped"), None),
        (listed("test", "skipped"), None),
        (listed("test (ubuntu-latest, 3.11)", "success", "Run pytest", "Run pytest"), None),
    ],
)
def test_only_the_same_leg_and_step_make_an_older_run_green(older, conclusion):
    assert step_conclusion(WORKFLOW, choose_failed(WORKFLOW, [RED]), [older]) == conclusion


def test_a_renamed_job_and_step_are_followed_through_the_older_file():
    new, old = (parsed(job(f"- {{name: {name}, run: pytest}}", f"name: {name}")) for name in ("New", "Old"))
    failed = choose_failed(new, [listed("New", "failure", "New:failure")])
    assert step_conclusion(new, failed, [listed("Old", "success", "Old")], old) == "success"


def test_job_timeout_is_in_seconds():
    assert (job_timeout(WORKFLOW, "lint"), job_timeout(WORKFLOW, "test")) == (300, None)
