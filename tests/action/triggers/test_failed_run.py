from tests.support.github_action import WORKFLOW, job, pytest_log


def test_a_gate_and_cancelled_legs_lead_to_the_leg_that_failed(project):
    matrix = WORKFLOW.replace("    steps:", "    strategy: {matrix: {n: [1, 2]}}\n    steps:")
    gate = """\
  all:
    needs: test
    if: always()
    runs-on: ubuntu-latest
    steps:
      - name: Sum up
        run: test "${{ needs.test.result }}" = success
"""
    commits = project.line(2, {0: {".github/workflows/ci.yml": matrix + gate}})
    project.ci(commits[0], "success", jobs=[job("success", "test (1)"), job("success", "test (2)")])
    project.ci(commits[1], "success", jobs=[job("success", "test (1)")])
    jobs = [job("failure", "all", "Sum up"), job("cancelled", "test (1)"), job("failure", "test (2)")]

    search = project.plan_run(project.ci(commits[2], "failure", jobs=jobs)).search

    assert (search.check.job, search.check.step, search.good) == ("test (2)", "Test", commits[0])


def test_the_failed_attempt_is_read_when_a_rerun_has_begun(project):
    commits = project.line()
    run = project.ci(commits[4], "failure", log=pytest_log("t.py::test_a"))
    event = project.hub.run_event(run)
    project.hub.runs[run]["attempt"] = 2
    project.hub.runs[run]["jobs"].append({**job(None), "id": 9, "attempt": 2, "labels": [], "log": None})

    search = project.plan("workflow_run", event).search

    assert search.check.step == "Test"
    assert search.hints.log.splitlines()[1] == "FAILED t.py::test_a - assert 0"
    assert project.hub.downloads == [""]


def test_a_red_run_is_searched_though_its_jobs_are_not_listed_as_ended(project):
    commits = project.line(1)

    assert project.plan_run(project.ci(commits[1], "failure", jobs=[job(None)])).search.check.job == "test"


def test_a_workflow_that_github_refused_is_no_failure_of_our_job(project):
    commits = project.line(1, {1: {".github/workflows/ci.yml": "jobs: ["}})

    done = project.search_run(project.ci(commits[1], "failure", jobs=[]))

    assert ("before any job" in done.summary, project.issues) == (True, [])
