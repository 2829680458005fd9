"""A release of a dependency is at fault, and no commit."""

from dataclasses import replace

from firstbad.action.releases import dependency
from firstbad.model import Commit, Status
from firstbad.result import Bump, Drift, Result
from tests.support.github_action import WORKFLOW

DOCS = ".github/workflows/docs.yml"


def broken_by(sha, name, version):
    drift = (Drift("package", name, "2.3.7", version, proved=True), Drift("package", "idna", "1", "2"))
    commit = Commit(sha, "", "")
    return Result(Status.GOOD_FAILS, "No commit is to blame.", good=commit, bad=commit, drift=drift)


def test_a_release_has_one_issue_however_many_nights_and_workflows_it_breaks(project):
    (sha,) = project.line(0, {0: {DOCS: WORKFLOW}})
    green = project.ci(sha, "success", log="Successfully set up CPython (3.12.1)")
    project.ci(sha, "success", path=DOCS)

    def night(conclusion, **fields):
        return project.plan_run(project.ci(sha, conclusion, event="schedule", **fields))

    plan = night("failure")
    assert (plan.search.good, plan.search.bad) == (sha, sha)
    assert plan.search.hints.green.started == project.hub.runs[green]["created"]
    assert plan.search.hints.green.toolchains == {"python": "3.12.1"}
    assert (
        project.report(plan, broken_by(sha, "Werkzeug", "3.0.0")).outputs["dependency"] == "Werkzeug==3.0.0"
    )
    project.report(night("failure", path=DOCS), broken_by(sha, "werkzeug", "3.0.0"))
    assert project.plan_run(green) is None  # Its event came late.

    for again in (night("failure"), night("failure", path=DOCS)):
        assert again.search is None
        assert project.report(again).outputs["dependency"].lower() == "werkzeug==3.0.0"
    assert project.plan_run(project.ci(project.history.commit(), "failure")).search is None
    (issue,) = project.issues
    assert "ci.yml" in issue["body"]

    project.report(night("success"))
    assert issue["state"] == "open"
    project.report(night("success", path=DOCS))
    assert (issue["state"], "Fixed" in issue["body"]) == ("closed", True)

    project.report(night("failure"), broken_by(sha, "werkzeug", "3.0.0"))
    assert (issue["state"], "Fixed" in issue["body"], len(project.issues)) == ("open", False, 1)
    project.report(night("failure", path=DOCS), broken_by(sha, "werkzeug", "3.1.0"))
    assert len(project.issues) == 2


def test_the_package_of_a_grouped_bump_reaches_the_output_and_the_comment(project):
    old, new = ({"requirements.txt": f"idna=={version}\npad=={version}\n"} for version in (1, 2))
    commits = project.line(1, {0: old | {"check.sh": "grep -qx pad==1 requirements.txt\n"}, 1: new})
    project.ci(commits[0], "success")
    project.hub.add_pull(7, [commits[1]])

    done = project.search_run(project.ci(commits[1], "failure"), no_explain="false")

    assert (done.outputs["culprit"], done.outputs["dependency"]) == (commits[1], "pad==2")
    assert "Pin `pad` to `1`" in project.comments[0]["body"]


def test_the_output_is_the_first_proved_package():
    result = Result(Status.FOUND, "", drift=(Drift("toolchain", "python", "3.12", "3.13", proved=True),))
    bumps = (
        Bump("idna", "1", "2", "uv.lock"),
        Bump("@scope/name", "1.0.0", "2.0.0", "yarn.lock", proved=True),
    )

    assert (dependency(result), dependency(replace(result, bumps=bumps))) == ("", "@scope/name==2.0.0")
