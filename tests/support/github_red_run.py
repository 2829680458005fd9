"""A green and then a red run on the stand-in, for the screenshot and the benchmark."""

import json

from firstbad.request import WorkflowCheck


def red_run(hub, good, bad, workspace, temp, log=None, check=None):
    """Returns the variables with which a runner would start the action once the red run has ended."""
    check = check or WorkflowCheck(".github/workflows/ci.yml", "test", step="Test")
    for sha, conclusion in ((good, "success"), (bad, "failure")):
        job = {"name": check.job, "conclusion": conclusion, "steps": [[check.step, conclusion]], "log": log}
        run = hub.add_run(sha, conclusion, [job], path=check.path)
    (temp / "event.json").write_text(json.dumps(hub.run_event(run)))
    return {
        "GITHUB_API_URL": hub.api_url,
        "GITHUB_EVENT_NAME": "workflow_run",
        "GITHUB_EVENT_PATH": str(temp / "event.json"),
        "GITHUB_REPOSITORY": hub.name,
        "GITHUB_SERVER_URL": hub.url,
        "GITHUB_WORKSPACE": str(workspace),
        "INPUT_TOKEN": "stand-in",
        "RUNNER_TEMP": str(temp),
    }
