"""A green and then a red run on the stand-in, for the screenshot and the benchmark."""

import json


def red_run(hub, good, bad, workspace, temp, log=None):
    """Returns the variables with which a runner would start the action once the red run has ended."""
    for sha, conclusion in ((good, "success"), (bad, "failure")):
        job = {"name": "test", "conclusion": conclusion, "steps": [["Test", conclusion]], "log": log}
        run = hub.add_run(sha, conclusion, [job])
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
