"""The benchmark's baseline from night to night."""

from firstbad.action.marker import Record
from firstbad.model import Status
from firstbad.result import Result
from tests.support.github_action import found

BENCHMARK = {"command": "cat speed", "metric": r"p95=(\d+)"}
UNMOVED = Result(Status.BAD_PASSES, "No worse.")


def first_night(project):
    baseline = project.history.commit({"speed": "p95=40\n"})
    project.phase("all", "schedule", **BENCHMARK)
    return baseline


def night(project, files=None, **inputs):
    return project.history.commit(files), project.plan("schedule", **BENCHMARK, **inputs)


def test_the_first_night_only_records(project):
    baseline = first_night(project)

    (issue,) = project.issues
    assert (issue["state"], Record.of(issue["body"]).good) == ("closed", baseline)
    assert project.plan("schedule", **BENCHMARK) is None


def test_quiet_nights_write_nothing_and_do_not_advance_the_baseline(project):
    baseline = first_night(project)
    project.hub.requests.clear()

    for _ in range(2):
        _, plan = night(project)
        assert plan.search.good == baseline
        project.report(plan, UNMOVED)

    assert all(request.startswith("GET") for request in project.hub.requests)


def test_a_slow_commit_and_then_a_harmless_one_still_name_the_slow_one(project):
    first_night(project)
    project.history.commit()
    slow = project.history.commit({"speed": "p95=300\n"})
    project.hub.add_pull(7, [slow])

    assert project.phase("all", "schedule", **BENCHMARK).outputs["culprit"] == slow
    project.history.commit()
    assert project.phase("all", "schedule", **BENCHMARK).outputs["culprit"] == slow

    (issue,) = project.issues
    assert (issue["state"], project.comments) == ("open", [])
    assert slow in issue["body"]


def test_a_slower_runner_names_nobody(project):
    project.history.commit()
    benchmark = {"command": "echo p95=$((40 * SLOWNESS))", "metric": r"p95=(\d+)"}
    project.phase("all", "schedule", env={"SLOWNESS": 1}, **benchmark)
    project.history.commit()

    assert project.act("schedule", env={"SLOWNESS": 2}, **benchmark).outputs["status"] == "bad_passes"
    assert [issue["state"] for issue in project.issues] == ["closed"]


def test_accept_advances_the_baseline(project):
    baseline = first_night(project)
    slow, plan = night(project)
    project.report(plan, found([baseline, slow], 1))
    (issue,) = project.issues

    assert project.plan("schedule", **BENCHMARK) is None
    assert project.plan_comment(issue["number"], "/bisect accept", "eve") is None
    project.report(project.plan_comment(issue["number"], "/bisect accept"))

    assert issue["state"] == "closed"
    assert night(project)[1].search.good == slow


def test_a_mended_slowdown_closes_the_issue_and_keeps_the_baseline(project):
    baseline = first_night(project)
    slow, plan = night(project)
    project.report(plan, found([baseline, slow], 1))

    project.report(night(project)[1], UNMOVED)

    assert project.issues[0]["state"] == "closed"
    assert "Fixed" in project.issues[0]["body"]
    assert night(project)[1].search.good == baseline


def test_good_overrides_the_baseline(project):
    older = project.history.commit()
    first_night(project)

    assert night(project, good=older)[1].search.good == older
