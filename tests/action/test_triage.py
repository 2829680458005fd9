"""The triage action turns down only what firstbad would do nothing about."""

import json
import runpy
from pathlib import Path

import pytest

from tests.support.github_action import WORKFLOW, found, job

SCRIPT = Path(__file__).parents[2] / "triage/triage.py"


@pytest.fixture
def needed(project, monkeypatch):
    def run(name, event):
        files, variables = project.variables(name, event)
        for variable, value in variables.items():
            monkeypatch.setenv(variable, value)
        runpy.run_path(str(SCRIPT), run_name="__main__")
        return json.loads((files / "outputs").read_text().removeprefix("needed="))

    return run


def test_a_green_run_is_needed_only_while_a_report_is_open(project, needed):
    hub, (commits, red) = project.hub, project.red_main()
    green = hub.run_event(project.ci(project.history.commit(), "success"))
    del hub.runs[green["workflow_run"]["id"]]  # Or the report would be posted as fixed.
    assert (needed("workflow_run", hub.run_event(red)), needed("workflow_run", green)) == (True, False)

    project.report(project.plan_run(red), found(commits, 2))
    assert needed("workflow_run", green)
    hub.issues.clear()
    hub.add_pull(7, [commits[2]])
    project.report(project.plan_run(red), found(commits, 2))
    assert needed("workflow_run", green)
    assert not needed("workflow_run", hub.run_event(project.ci(commits[4], "success", path="other.yml")))

    project.report(project.plan_run(project.ci(commits[4], "success")))
    assert not needed("workflow_run", green)
    hub.fail("/issues", 502)
    assert needed("workflow_run", green)


def test_a_cancelled_run_is_needed_when_a_job_may_have_run_out_of_time(project, needed):
    def cancelled(limit, seconds):
        workflow = WORKFLOW.replace("    steps:", f"    timeout-minutes: {limit}\n    steps:")
        sha = project.history.commit({".github/workflows/ci.yml": workflow})
        run = project.ci(sha, "cancelled", jobs=[job("cancelled", seconds=seconds)])
        return needed("workflow_run", project.hub.run_event(run))

    assert [cancelled(10, 603), cancelled(10, 200), cancelled("${{ vars.LIMIT }}", 200)] == [
        True,
        False,
        True,
    ]


def test_a_cancelled_run_is_needed_when_it_has_displaced_a_waiting_job(project, needed, monkeypatch):
    hub, (sha,), ours = project.hub, project.line(0), ".github/workflows/bisect.yml"
    monkeypatch.setenv("GITHUB_WORKFLOW_REF", f"o/r/{ours}@refs/heads/main")
    hub.add_run(sha, "cancelled", event="workflow_run", path=ours)
    event = hub.run_event(project.ci(sha, "cancelled", jobs=[job("cancelled", seconds=5)]))
    assert not needed("workflow_run", event)

    hub.add_run(sha, "cancelled", event="workflow_run", path=ours)
    assert needed("workflow_run", event)


def test_a_comment_needs_the_command_and_write_permission(project, needed):
    hub = project.hub
    project.line(0)
    said = [("Hm.\r\n/Bisect flaky", "ann"), ("See docs/bisect.", "ann"), ("/bisect", "stranger")]
    events = [hub.comment_event(hub.add_comment(hub.add_issue(), *each)) for each in said]

    assert [needed("issue_comment", event) for event in events] == [True, False, False]
