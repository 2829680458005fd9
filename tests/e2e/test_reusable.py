"""The reusable workflows, called as the examples call them."""

import json
import os

from tests.e2e.act import example
from tests.e2e.projects import assert_named, red_main, red_pull


def test_three_jobs_bisect_a_fork(act, hub, history):
    culprit = red_pull(history, hub, fork=True)
    asked = hub.comment_event(hub.add_comment(9, "/bisect"))
    run = act.run(hub, example("isolated.yml"), "issue_comment", asked)
    assert [run.results(job) for job in ("plan", "report")] == [["success"]] * 2
    assert_named(hub, 9, culprit, run.outputs)
    assert (len(hub.reactions), "Searching" in hub.bodies[0]) == (1, True)


def test_rounds_pass_the_journal_on_and_outlive_a_lost_runner(act, hub, history):
    # FIRSTBAD_E2E_FAN_OUT="16 4000" runs it at full size, which takes minutes.
    runners, length = map(int, os.environ.get("FIRSTBAD_E2E_FAN_OUT", "2 20").split())
    culprit, red = red_main(history, hub, length, at=length * 2 // 3)
    workflow = example("fan-out.yml").replace("runners: 16", f"runners: {runners}")

    run = act.run(
        hub, workflow, "workflow_run", hub.run_event(red), {"E2E_LOSE": "firstbad-journal-probe-2-*"}
    )

    assert_named(hub, 7, culprit, run.outputs)
    assert "failure" in run.results("probe-2")
    probed = {path.name.rpartition("-")[2] for path in act.artifacts.glob("firstbad-journal-probe-*")}
    steps = json.loads((act.artifacts / "firstbad-result/result.json").read_text())["steps"]
    left_to_the_last_job = {step["sha"] for step in steps if step["phase"] == "search"} - probed
    assert len(probed) >= 2 * runners
    assert len(left_to_the_last_job) <= 2
