import json


def test_rounds_on_separate_runners_end_in_a_confirmed_culprit(project, tmp_path):
    commits = project.line(6, {5: {"broken": ""}})
    project.ci(commits[0], "success")
    shared = {
        "plan": project.plan_run(project.ci(commits[6], "failure")).encode(),
        "journals": tmp_path / "all",
    }

    first = project.phase("round", "workflow_run", runners=2, out=tmp_path / "all/round", **shared)
    chosen = json.loads(first.outputs["commits"])
    project.phase("probe", "workflow_run", commit=chosen[-1], out=tmp_path / "all/probe", **shared)
    done = project.act("workflow_run", phase="bisect", **shared)

    assert len(chosen) == 2
    assert done.outputs["culprit"] == commits[5]
    with open(done.outputs["result"]) as file:
        assert any(
            step["sha"] == chosen[-1] and step["phase"] == "search" for step in json.load(file)["steps"]
        )
    assert f"search {chosen[-1][:8]}" not in done.log
    assert "anchor" not in done.log


def test_a_plan_is_left_in_out_but_never_over_someone_elses_file(project, tmp_path):
    _, run = project.red_main()
    left = tmp_path / "out/plan.txt"

    def plan():
        return project.phase("plan", "workflow_run", project.hub.run_event(run), out=left.parent).outputs[
            "plan"
        ]

    plan()
    left.write_text(f"{'0' * 8} v1.AAAA\n")
    assert plan() == left.read_text().split()[1]
    left.write_text("Buy milk")
    assert plan()
    assert left.read_text() == "Buy milk"
