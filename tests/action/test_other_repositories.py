from tests.support.github_action import job
from tests.support.history import History
from tests.support.workflows import CI, composite, jobs

SHARED = """
on: workflow_call
jobs:
  lint: {runs-on: ubuntu-latest, steps: [{name: Test, run: "true"}]}
  unit: {name: Unit tests, runs-on: ubuntu-latest, steps: [{name: Test, uses: acme/ci/check@v1}]}
"""


def test_a_red_job_of_another_repositorys_workflow_is_replayed_as_its_log_had_it(project, tmp_path):
    theirs = History(tmp_path / "server/acme/ci")
    check = composite(
        """- {run: 'test -z "${{ github.token }}$INPUT_TOKEN" && test ! -e broken', shell: sh}"""
    )
    then = theirs.commit({".github/workflows/test.yml": SHARED, "check/action.yml": check})
    theirs.commit({"check/action.yml": composite("- {run: 'true', shell: sh}")})
    theirs.git("tag", "v1")
    caller = jobs("ci: {uses: acme/ci/.github/workflows/test.yml@v1}")
    commits = project.history.line(2, {0: {CI: caller}, 1: {"broken": ""}})
    project.history.git("clone", "-q", "--bare", ".", tmp_path / f"server/{project.hub.name}.git")
    name, log = "ci / Unit tests", f"Download action repository 'acme/ci@v1' (SHA:{then})"
    project.ci(commits[0], "success", jobs=[job("success", name)])
    run = project.ci(commits[2], "failure", jobs=[job("success", "ci / lint"), job("failure", name, log=log)])

    done = project.after_run(run, env={"GITHUB_SERVER_URL": (tmp_path / "server").as_uri()})

    assert done.outputs["culprit"] == commits[1], done.log
