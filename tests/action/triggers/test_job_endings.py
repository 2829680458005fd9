"""Hangs, cancellations and failures of the runner."""

import pytest

from tests.support.github_action import BREAK, WORKFLOW, job

CI = ".github/workflows/ci.yml"
LIMITED = WORKFLOW.replace("    steps:", "    timeout-minutes: 10\n    steps:")
OUT_OF_TIME = "The job has exceeded the maximum execution time of 10m0s"
GATE = """\
  all:
    needs: test
    if: always()
    runs-on: ubuntu-latest
    steps:
      - name: Sum up
        run: test "${{ needs.test.result }}" = success
"""


def failing_in(*names, conclusion="failure", **more):
    steps = [*([name, "success"] for name in names[:-1]), [names[-1], conclusion]]
    return {"name": "test", "conclusion": "failure", "steps": steps, **more}


def test_only_a_job_that_ran_out_of_time_makes_a_cancelled_run_red(project):
    commits = project.line(2, {0: {CI: LIMITED + GATE}})
    project.ci(commits[0], "success")

    def search(conclusion, *jobs):
        plan = project.plan_run(project.ci(commits[2], conclusion, jobs=jobs))
        return plan and (plan.search.check.job, plan.search.check.step, plan.search.good)

    hang, gate = ("test", "Test", commits[0]), job("failure", "all", "Sum up")
    assert search("cancelled", job("cancelled", seconds=604)) == hang
    assert search("cancelled", job("cancelled", annotations=[OUT_OF_TIME])) == hang
    assert search("failure", job("cancelled", seconds=604), gate) == hang
    assert search("cancelled", job("cancelled", seconds=590)) is None
    assert (
        search("cancelled", job("cancelled", seconds=604, annotations=["The run was canceled by @ann."]))
        is None
    )
    assert search("cancelled", job("cancelled", seconds=86_400, steps=[])) is None  # It never had a runner.
    assert search("cancelled", job("failure"), job("cancelled", "other", seconds=30)) is None
    assert search("failure", job("cancelled", seconds=30), gate) is None


def test_a_schedule_finds_the_hang_behind_a_run_that_was_called_off(project):
    commits = project.line(2, {0: {CI: LIMITED.replace("10", "${{ vars.LIMIT }}")}})
    project.ci(commits[0], "success")
    hung = project.ci(
        commits[1], "cancelled", jobs=[job("cancelled", seconds=610, annotations=[OUT_OF_TIME])]
    )
    project.ci(commits[2], "cancelled", jobs=[job("cancelled", seconds=5)])

    search = project.plan("schedule").search

    assert (search.run, search.timeout) == (hung, 610)


def test_a_hang_is_bisected(project):
    files = {CI: LIMITED.replace("10", "0.02"), "check.sh": "test ! -e broken || sleep 600\n"}
    commits = project.line(2, {0: files, 2: BREAK})
    project.ci(commits[0], "success")

    done = project.search_run(project.ci(commits[2], "cancelled", jobs=[job("cancelled", seconds=3)]))

    assert done.outputs["culprit"] == commits[2]
    assert "ran out of time" in project.issues[0]["body"]


def test_a_failure_of_the_runner_is_searched_by_no_trigger_and_blames_nobody(project):
    commits = project.line(1)
    project.ci(commits[0], "success")
    checkout = "Run actions/checkout@v4"
    for words, failed in {
        "`Set up job`": failing_in("Set up job"),
        "`Pull ghcr.example/tool:1`": failing_in("Set up job", "Pull ghcr.example/tool:1"),
        "`Build some/action@v1`": failing_in("Set up job", "Build some/action@v1"),
        "`Pre Harden`": failing_in("Set up job", "Pre Harden"),
        f"`Post {checkout}`": failing_in(checkout, "Test", f"Post {checkout}"),
        "lost its runner": failing_in(checkout, "Test", conclusion=None),
        "lost its": job("failure", log="##[error]The runner has received a shutdown signal. This can happen"),
        "pull an image": job("failure", log="##[error]Docker pull failed with exit code 1"),
    }.items():
        plan = project.plan_run(project.ci(commits[1], "failure", jobs=[failed, job("cancelled", "other")]))
        assert plan.search is None
        assert words in project.report(plan).summary
    assert "pull an image" in project.plan("schedule").reply.sentences[0]
    assert (project.comments, project.issues) == ([], [])


def ended_with(step, *lines):
    return failing_in(step, log="".join(f"2026-01-01T00:00:00.0000000Z {line}\n" for line in lines))


def test_a_service_that_fails_is_told_from_a_commit_that_does(project):
    actions = (
        "actions/cache@v4",
        "actions/upload-artifact@v4",
        "actions/setup-node@v4",
        "dorny/test-reporter@v2",
    )
    commits = project.line(1, {0: {CI: WORKFLOW + "".join(f"      - uses: {each}\n" for each in actions)}})
    cache, upload, setup, reporter = (f"Run {each}" for each in actions)
    checkout, exited = "Run actions/checkout@v4", "##[error]Process completed with exit code 1."
    limited = "Error response from daemon: toomanyrequests: You have reached your pull rate limit"
    stepless = {"name": "test", "conclusion": "failure"}
    failed_test = (
        "=== short test summary info ===",
        f"FAILED t.py::test_a - {limited}",
        "=== 1 failed in 1s ===",
    )
    for words, failed in (
        ("only fetches", failing_in(checkout)),
        ("only fetches", failing_in(cache)),
        ("only fetches", ended_with(upload, "##[error]Failed to CreateArtifact: the quota has been hit.")),
        ("only fetches", ended_with(setup, "##[error]Unexpected HTTP response: 503")),
        ("pull an image", ended_with("Test", limited, exited)),
        ("never got a runner", stepless | {"runner_id": 0, "runner_name": ""}),
        ("never got a runner", stepless | {"annotations": ["The job was not started because of a payment."]}),
        (
            "lost its",
            failing_in("Test", conclusion="cancelled", annotations=["It lost communication with the server"]),
        ),
        ("", ended_with(checkout, "##[error]fatal: No url found for submodule path 'a' in .gitmodules")),
        ("", ended_with(setup, "##[error]Dependencies lock file is not found")),
        ("", ended_with(reporter, "##[error]Failed test were found")),
        ("", ended_with("Test", limited, *"abcd", exited)),
        ("", ended_with("Test", *failed_test, exited)),
        ("", stepless),
    ):
        plan = project.plan_run(project.ci(commits[1], "failure", jobs=[failed]))
        assert words in plan.reply.sentences[0] if words else plan.search, failed


def test_a_run_with_nothing_to_search_does_the_work_of_the_one_it_displaced(project):
    commits, red = project.red_main()
    ours = ".github/workflows/bisect.yml"
    env = {"GITHUB_WORKFLOW_REF": f"o/r/{ours}@refs/heads/main"}
    lost = project.ci(commits[4], "failure", jobs=[failing_in("Set up job")])
    called_off = project.ci(commits[4], "cancelled")
    assert project.plan_run(lost, env=env).search is None

    project.hub.add_run(commits[4], "cancelled", event="workflow_run", path=ours)
    assert [project.plan_run(run, env=env).search.run for run in (lost, called_off)] == [red, red]

    project.ci(commits[4], "success")
    assert project.plan_run(called_off, env=env) is None


@pytest.mark.parametrize(
    ("written", "listed", "step"),
    [
        ("{name: Pull images, run: sh check.sh}", "Pull images", "Pull images"),
        ("{uses: ./check}", "Run /./check", "Run ./check"),
        ("{name: Test, run: sh check.sh}", "A name that no file has", ""),
    ],
)
def test_a_step_of_the_project_is_searched_whatever_it_is_called(project, written, listed, step):
    workflow = f"on: push\njobs:\n  test: {{runs-on: ubuntu-latest, steps: [{written}]}}\n"
    commits = project.line(1, {0: {CI: workflow}})
    jobs = [failing_in("Set up job", "Pull tool:1", name="other"), failing_in("Set up job", listed)]

    assert project.plan_run(project.ci(commits[1], "failure", jobs=jobs)).search.check.step == step
