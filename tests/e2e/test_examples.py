"""Each single-job example, under act and through the host action."""

import json
import re
from pathlib import Path

import pytest

from tests.e2e.act import ROOT, example
from tests.e2e.projects import BREAK, FILES, answer, assert_named, jobs, red_main, red_pull


def test_every_example_is_run():
    tests = "".join(path.read_text() for path in Path(__file__).parent.glob("test_*.py"))
    assert set(re.findall(r'"([\w-]+\.yml)"', tests)) >= {path.name for path in (ROOT / "examples").iterdir()}


def test_a_red_run_is_bisected_and_a_green_one_marks_it_fixed(act, hub, history):
    culprit, red = red_main(history, hub)
    run = act.run(hub, example("bisect.yml"), "workflow_run", hub.run_event(red))
    assert run.code == 0
    assert_named(hub, 7, culprit, run.outputs)
    assert culprit in run.summary
    assert {"predicate.sh", "result.json"} <= {path.name for path in (act.artifacts / "firstbad").iterdir()}
    assert run.outputs["parent"] == history.git("rev-parse", f"{culprit}^")

    green = hub.add_run(history.commit(FILES), "success", jobs("success"))
    assert act.run(hub, example("bisect.yml"), "workflow_run", hub.run_event(green)).code == 0
    assert "Fixed" in answer(hub, 7)

    idle = act.run(hub, example("bisect.yml"), "workflow_run", hub.run_event(green))
    assert (idle.results("triage"), "Install firstbad" in idle.log) == (["success"], False)


def test_other_comments_labels_and_branches_start_no_job(act, hub, history):
    red_pull(history, hub)
    events = {
        "issue_comment": hub.comment_event(hub.add_comment(9, "Looks good.")),
        "pull_request": hub.label_event(9, "ann", "bug"),
        "workflow_run": hub.run_event(max(hub.runs)),
    }
    for event, payload in events.items():
        run = act.run(hub, example("bisect.yml"), event, payload)
        assert (run.code, run.outputs, hub.requests) == (0, {}, [])


def test_a_comment(act, hub, history):
    culprit, _ = red_main(history, hub)
    issue = hub.add_issue()
    run = act.run(
        hub, example("comment.yml"), "issue_comment", hub.comment_event(hub.add_comment(issue, "/Bisect\r\n"))
    )
    assert_named(hub, issue, culprit, run.outputs)
    assert hub.reactions


def test_the_label(act, hub, history):
    culprit = red_pull(history, hub)
    run = act.run(hub, example("label.yml"), "pull_request", hub.label_event(9, "ann"))
    assert_named(hub, 9, culprit, run.outputs)
    assert hub.issues[9]["labels"] == []


def test_one_job_declines_a_fork(act, hub, history, tmp_path):
    red_pull(history, hub, fork=True, files={"Makefile": f"test:\n\ttouch {tmp_path}/ran; false\n"})
    run = act.run(
        hub, example("bisect.yml"), "issue_comment", hub.comment_event(hub.add_comment(9, "/bisect"))
    )
    assert run.code == 0
    assert "fork" in answer(hub, 9)
    assert not (tmp_path / "ran").exists()

    as_target = example("bisect.yml").replace("  pull_request:", "  pull_request_target:")
    assert act.run(hub, as_target, "pull_request_target", hub.label_event(9, "ann")).code == 0
    assert (hub.issues[9]["labels"], (tmp_path / "ran").exists()) == ([], False)


def test_a_schedule(act, hub, history):
    culprit, _ = red_main(history, hub)
    assert_named(hub, 7, culprit, act.run(hub, example("schedule.yml"), "schedule").outputs)


def test_a_dispatch(act, hub, history):
    commits = history.line(5, {0: FILES, 2: BREAK})
    hub.add_pull(7, [commits[2]])
    inputs = {"good": commits[0], "bad": commits[4], "command": """test "$(cat answer)" = '42'"""}
    payload = {"repository": hub.shapes.repository(), "inputs": inputs}
    assert_named(
        hub, 7, commits[2], act.run(hub, example("dispatch.yml"), "workflow_dispatch", payload).outputs
    )


@pytest.mark.parametrize(
    ("name", "job_conclusion"), [("failure-job.yml", "failure"), ("failure-step.yml", None)]
)
def test_inside_the_failing_workflow(act, hub, history, name, job_conclusion):
    commits = history.line(5, {0: FILES | {".github/workflows/ci.yml": example(name)}, 3: BREAK})
    hub.add_pull(7, [commits[3]])
    hub.add_run(commits[0], "success", jobs("success"))
    hub.add_run(commits[-1], None, [job | {"conclusion": job_conclusion} for job in jobs("failure")], id=1)
    run = act.run(
        hub, example(name), "push", {"repository": hub.shapes.repository(), "ref": "refs/heads/main"}
    )
    assert run.results("test") == ["failure"]
    assert_named(hub, 7, commits[3], run.outputs)


def test_a_merge_group(act, hub, history):
    base = history.commit(FILES | {".github/workflows/ci.yml": example("merge-queue.yml")})
    queue = f"gh-readonly-queue/main/pr-8-{base}"
    history.git("switch", "-q", "-c", queue)
    culprit, head = history.commit(BREAK), history.commit()
    hub.add_pull(8, [culprit, head], merged=False)
    hub.add_run(head, None, jobs("failure"), id=1, event="merge_group", head_branch=queue)
    group = {
        "base_sha": base,
        "base_ref": "refs/heads/main",
        "head_sha": head,
        "head_ref": f"refs/heads/{queue}",
    }
    payload = {"action": "checks_requested", "repository": hub.shapes.repository(), "merge_group": group}
    assert_named(hub, 8, culprit, act.run(hub, example("merge-queue.yml"), "merge_group", payload).outputs)


def test_the_nightly_benchmark(act, hub, history):
    def numbers(value):
        return {"numbers.json": json.dumps([{"name": "p95", "unit": "ms", "value": value}])}

    workflow = example("nightly-benchmark.yml")
    history.commit(FILES | numbers(40))
    first_night = act.run(hub, workflow, "schedule")
    assert (first_night.code, first_night.outputs.get("culprit", "")) == (0, "")

    _, culprit, _ = history.commit(), history.commit(numbers(300)), history.commit()
    assert act.run(hub, workflow, "schedule").outputs["culprit"] == culprit
    [issue] = [issue for issue in hub.issues.values() if issue["state"] == "open"]
    assert list((act.artifacts / "benchmark-report").glob("*.html"))

    accept = hub.comment_event(hub.add_comment(issue["number"], "/bisect accept"))
    assert act.run(hub, workflow, "issue_comment", accept).code == 0
    assert issue["state"] == "closed"


def test_the_host_action_leaves_the_job_alone(act, hub, history):
    # Installers would obey these files and variables, and Python would import this module.
    history.commit(
        {"uv.toml": "not toml", "yaml.py": "raise SystemExit(9)", "venv.py": "raise SystemExit(9)"}
    )
    workflow = """
        on: push
        env: { UV_REQUIRE_HASHES: "1", PIP_REQUIRE_HASHES: "1", PYTHONPATH: . }
        jobs:
          test:
            runs-on: ubuntu-latest
            steps:
              - uses: actions/checkout@v7
              - run: env | grep -v ^GITHUB_ | sort > "$RUNNER_TEMP/before"
              - uses: firstbad/firstbad/host@v1
                with: { command: "true", dry-run: true }
              - run: env | grep -v ^GITHUB_ | sort | diff "$RUNNER_TEMP/before" -
              - run: test -z "$(git status --porcelain --ignored)"
    """
    assert act.run(hub, workflow, "push").results("test") == ["success"]
