"""The report phase, given a hostile or missing result, and a GitHub that misbehaves."""

import base64
import json
import random
from dataclasses import replace

import pytest

from firstbad.action.plan import LONGEST, Plan, Search
from firstbad.action.record import Record
from firstbad.errors import FirstbadError
from firstbad.model import Commit, Status
from firstbad.request import Hints
from firstbad.result import BlastItem, Result
from tests.support.github_action import found


@pytest.fixture
def planned(project):
    commits = project.line()
    project.ci(commits[1], "success")
    return commits, project.plan_run(project.ci(commits[3], "failure"))


def test_a_result_that_does_not_fit_the_plan_names_nobody(project, planned):
    commits, plan = planned
    project.hub.add_pull(7, commits)
    results = [
        None,
        b"{",
        b"[" * 100_000,
        b'{"schema": 1, "status": 5}',
        found(commits, 1),
        found(commits, 4),
        replace(found(commits, 2), parent=Commit(commits[3], "", "")),
        Result(Status.RANGE, "One of these.", candidates=(commits[2], "9" * 40)),
    ]

    for result in results:
        outputs = project.report(plan, result).outputs
        assert (outputs["status"], outputs["culprit"]) == ("incomplete", "")
    assert (len(project.issues), project.comments) == (1, [])


def test_subject_and_author_come_from_git_and_not_from_the_result(project, planned):
    commits, plan = planned

    project.report(plan, replace(found(commits, 2), culprit=Commit(commits[2], "Forged", "Somebody Else")))

    assert "Test Author" in project.issues[0]["body"]
    assert "Forged" not in str(project.issues) + str(project.hub.bodies)


@pytest.mark.parametrize("on_pull", [True, False])
@pytest.mark.parametrize("created", [True, False])
def test_a_502_makes_no_duplicate_and_loses_no_post(project, planned, on_pull, created):
    commits, plan = planned
    if on_pull:
        project.hub.add_pull(7, [commits[2]])
    project.hub.fail("^POST", 502, times=1, after=created)

    assert project.report(plan, found(commits, 2)).outputs["comment-url"]
    assert len(project.comments + project.issues) == 1


def test_when_posting_fails_summary_and_outputs_have_the_answer_and_the_permission(project, planned):
    commits, plan = planned
    project.hub.fail("^POST", 403)

    done = project.report(plan, found(commits, 2))

    assert done.outputs["culprit"] == commits[2]
    assert commits[2] in done.summary
    assert "issues: write" in done.summary


def test_a_long_report_fits_even_after_later_edits(project, planned):
    commits, plan = planned
    items = tuple(BlastItem("changed", f"{number}{'é' * 190}", "ü" * 900) for number in range(500))

    project.report(plan, found(commits, 2, blast_radius=items, notes=("ß" * 900,) * 200))
    project.report(project.plan_run(project.ci(commits[4], "success")))

    assert commits[2] in project.issues[0]["body"]
    assert project.issues[0]["state"] == "closed"


def test_an_open_pull_request_that_merely_contains_the_culprit_is_left_alone(project, planned):
    commits, plan = planned
    project.hub.add_pull(7, [commits[2]], merged=False)

    project.report(plan, found(commits, 2))

    assert (len(project.issues), project.comments) == (1, [])


def test_a_plan_keeps_the_end_of_a_long_log_and_fits_in_a_variable():
    noise = random.Random(1)
    log = "".join(f"{noise.getrandbits(200):x}\n" for _ in range(20_000)) + "FAILED at the end\n"

    text = Plan(search=Search("a" * 40, hints=Hints(log))).encode()

    kept = Plan.decode(text).search.hints.log
    assert len(text) <= LONGEST
    assert len(kept) > 10_000
    assert log.endswith(kept)


@pytest.mark.parametrize("text", ["", "{}", "v1.AAAA", "v1.é", "v2.AAAA"])
def test_a_missing_or_damaged_plan_is_named(text):
    with pytest.raises(FirstbadError, match="`plan` output"):
        Plan.decode(text)


@pytest.mark.parametrize(
    "fields", [[], {"kind": "other", "key": ""}, {"kind": "answer", "key": "", "bad": "--all"}]
)
def test_a_damaged_marker_is_no_record(fields):
    assert Record.of(f"<!-- firstbad v1 {base64.b64encode(json.dumps(fields).encode()).decode()} -->") is None


def test_rounds_on_separate_runners_end_in_a_confirmed_culprit(project, tmp_path):
    commits = project.line(6, {5: {"broken": ""}})
    project.ci(commits[0], "success")
    shared = {
        "plan": project.plan_run(project.ci(commits[6], "failure")).encode(),
        "journals": tmp_path / "all",
    }

    first = project.act("workflow_run", phase="round", runners=2, out=tmp_path / "all/round", **shared)
    chosen = json.loads(first.outputs["commits"])
    project.act("workflow_run", phase="probe", commit=chosen[-1], out=tmp_path / "all/probe", **shared)
    done = project.act("workflow_run", phase="bisect", **shared)

    assert len(chosen) == 2
    assert done.outputs["culprit"] == commits[5]
    with open(done.outputs["result"]) as file:
        assert any(
            step["sha"] == chosen[-1] and step["phase"] == "search" for step in json.load(file)["steps"]
        )
    assert f"search {chosen[-1][:8]}" not in done.log
    assert "anchor" not in done.log
