"""Steps that publish in a way that the plan cannot see."""

import subprocess

import pytest

from firstbad.model import Status
from tests.support.workflows import composite, job, search_job

TEST = "- {name: Test, run: test ! -e broken}"


def test_an_older_commits_script_that_publishes_does_not_run(history, tmp_path):
    old = f"touch {tmp_path}/ran; git push"
    changes = {0: {"prepare.sh": old}, 1: {"prepare.sh": "true"}, 2: {"broken": ""}}
    result, _ = search_job(history, job(f"- run: sh prepare.sh\n{TEST}"), changes, length=2)
    assert (result.status, (tmp_path / "ran").exists()) == (Status.UNSUPPORTED, False)
    assert "`git push`, in prepare.sh" in result.summary


@pytest.mark.parametrize(
    ("steps", "settings"),
    [
        ("- run: sh last.sh", "defaults: {run: {working-directory: web}}"),
        ("""- run: 'sh "$GITHUB_WORKSPACE"/web/last.sh'""", ""),
        ("- uses: ./web", ""),
    ],
)
def test_a_script_is_read_where_the_step_finds_it(history, tmp_path, steps, settings):
    files = {
        "web/last.sh": f"touch {tmp_path}/ran; npm publish",
        "web/action.yml": composite("- {run: 'sh ${{ github.action_path }}/last.sh', shell: bash}"),
    }
    result, _ = search_job(history, job(f"{steps}\n{TEST}", settings), {0: files}, length=1)
    assert (result.status, (tmp_path / "ran").exists()) == (Status.UNSUPPORTED, False)
    assert "`npm publish`" in result.summary
    assert not result.steps  # The plan shows it, and so does a dry run.


def test_the_predicate_reads_each_commits_scripts_too(history, tmp_path):
    changes = {0: {"prepare.sh": "true"}, 1: {"broken": ""}}
    result, _ = search_job(history, job(f"- run: sh prepare.sh\n{TEST}"), changes, length=1)
    assert subprocess.run([result.predicate], cwd=history.path, capture_output=True).returncode == 1
    history.commit({"prepare.sh": f"touch {tmp_path}/ran; git push"})
    done = subprocess.run([result.predicate], cwd=history.path, capture_output=True, text=True)
    assert (done.returncode, (tmp_path / "ran").exists()) == (125, False)
    assert "`git push`, in prepare.sh" in done.stderr
