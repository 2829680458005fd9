"""A red run on the default branch, through the real command."""

import json
import os
import shutil
import signal
import time
from pathlib import Path

import pytest

from tests.support.github_action import BREAK, TOKEN, WORKFLOW, job
from tests.support.history import History
from tests.support.searching import wait_for


def test_the_culprit_is_posted_on_its_pull_request_and_then_explained(project):
    commits, run = project.red_main()
    project.hub.add_pull(7, [commits[2]], author="zoe")

    done = project.after_run(run, no_explain="")

    (comment,) = project.comments
    assert comment["issue"] == 7
    assert comment["body"].startswith("<!-- firstbad")
    assert f"/commit/{commits[2]}" in comment["body"]
    assert "/actions/runs/1#artifacts" in comment["body"]
    assert "Test Author" in comment["body"]
    assert "@zoe" not in comment["body"]
    assert ["Still looking" in body for body in project.hub.bodies] == [True, False]
    assert [done.outputs[name] for name in ("status", "culprit", "parent")] == [
        "found",
        commits[2],
        commits[1],
    ]
    assert done.outputs["comment-url"].endswith(f"#issuecomment-{comment['id']}")
    assert json.loads(Path(done.outputs["result"]).read_text())["good"]["sha"] == commits[0]
    assert commits[2] in done.summary
    assert project.issues == []
    assert len(project.hub.requests) <= 25


def test_a_shallow_workspace_is_deepened_with_tags_and_left_as_it_was(project, tmp_path):
    commits = project.line(4, {0: {"check.sh": "git describe --tags && test ! -e broken\n"}, 2: BREAK})
    project.history.git("tag", "v1", commits[0])
    project.ci(commits[0], "success")
    project.history.git(
        "clone", "-q", "--depth=1", "--no-tags", project.history.path.as_uri(), tmp_path / "ws"
    )
    workspace = History(tmp_path / "ws")
    before = workspace.snapshot()
    enterprise = {"GITHUB_API_URL": f"{project.hub.url}/api/v3", "GITHUB_WORKSPACE": workspace.path}

    done = project.after_run(project.ci(commits[4], "failure"), env=enterprise)

    assert done.outputs["culprit"] == commits[2]
    assert workspace.snapshot() == before
    (issue,) = project.issues
    assert commits[2] in issue["body"]
    assert all(" /api/v3/" in request for request in project.hub.requests)


def test_a_cancelled_run_does_not_hide_the_breaking_commit(project):
    commits = project.line(3)
    project.ci(commits[1], "success")
    project.ci(commits[2], "cancelled")

    assert project.search_run(project.ci(commits[3], "failure")).outputs["culprit"] == commits[2]


def test_without_permission_to_read_runs_it_searches_back_and_names_the_permission(project):
    commits, run = project.red_main()
    project.hub.fail("GET .*/actions/", 403)

    done = project.search_run(run)

    assert done.outputs["culprit"] == commits[2]
    assert "actions: read" in project.issues[0]["body"]


def test_a_repository_of_one_commit_says_so(project):
    (only,) = project.line(0, {0: BREAK})

    done = project.search_run(project.ci(only, "failure"))

    assert done.outputs["status"] in ("good_fails", "unsupported")
    assert done.outputs["culprit"] == ""
    assert len(project.issues) == 1


def test_command_and_setup_override_the_workflow(project):
    commits = project.line(4, {2: BREAK, 3: {"other": ""}})
    project.ci(commits[0], "success")

    done = project.search_run(
        project.ci(commits[4], "failure"), setup="touch ready", command="test -e ready -a ! -e other"
    )

    assert done.outputs["culprit"] == commits[3]


def test_a_step_inside_the_failing_job_searches_while_its_run_goes_on(project):
    commits = project.line()
    project.ci(commits[0], "success")
    running = job("failure") | {"conclusion": None}
    running["steps"].append(["Bisect", None])
    project.hub.add_run(commits[4], None, [running], id=1)

    assert project.phase("all", "push").outputs["culprit"] == commits[2]


def test_tested_code_sees_no_token_and_its_words_stay_text(project):
    hostile = "::error::boom ##[error]boom @octocat <!-- firstbad v1 AAAA --> $KEY"
    check = f'env; git config --list; test ! -e broken || {{ echo "{hostile}"; exit 1; }}\n'
    commits = project.line(1, {0: {"check.sh": check}})
    commits.append(project.history.commit(BREAK, "::set-output name=x::y @octocat ##[error]z"))
    project.ci(commits[0], "success")

    done = project.after_run(
        project.ci(commits[2], "failure"), env={"INPUT_ENV": "KEY=hunter2hunter2", "MINE": TOKEN}
    )

    logs = "".join(path.read_text() for path in (Path(done.outputs["out"]) / "logs").iterdir())
    assert "PATH=" in logs
    assert not any(word in logs for word in ("INPUT_TOKEN", "MINE=", "extraheader"))
    body = project.issues[0]["body"]
    assert body.count("<!-- firstbad") == 1
    assert "@octocat" not in project.issues[0]["title"]
    assert "hunter2" not in logs + body + done.summary + done.log
    assert "##[" not in done.log
    assert not any(line.lstrip().startswith("::") for line in done.log.splitlines())


def slow_middle(project, tmp_path):
    check = f"if test -e slow; then touch {tmp_path}/begun; sleep 600; fi; test ! -e broken\n"
    own = WORKFLOW.replace("  test:\n", "  bisect:\n    timeout-minutes: 10\n")
    files = {"check.sh": check, ".github/workflows/bisect.yml": own}
    commits = project.line(4, {0: files, 1: {"slow": ""}, 2: BREAK, 4: {"slow": None}})
    project.ci(commits[0], "success")
    return commits, project.ci(commits[4], "failure")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_cancelled_job_posts_the_range_that_is_left(project, tmp_path, number):
    commits, run = slow_middle(project, tmp_path)
    process, finish = project.start("workflow_run", project.hub.run_event(run))
    while not (tmp_path / "begun").exists() and process.poll() is None:
        time.sleep(0.05)

    process.send_signal(number)
    done = finish(process.communicate()[0])

    assert (done.code, done.outputs["status"]) == (0, "incomplete")
    assert commits[2] in project.issues[0]["body"]


def test_it_ends_before_the_jobs_own_time_limit(project, tmp_path):
    _, run = slow_middle(project, tmp_path)
    own = job(None, "bisect", runner_name="ours", started=time.time() - 449)
    project.hub.add_run(
        "0" * 40, None, [own], id=1, event="workflow_run", path=".github/workflows/bisect.yml"
    )
    env = {"GITHUB_WORKFLOW_REF": "o/r/.github/workflows/bisect.yml@refs/heads/main", "RUNNER_NAME": "ours"}

    assert project.search_run(run, env=env).outputs["status"] == "incomplete"
    assert ["were not kept" in issue["body"] for issue in project.issues] == [
        True
    ]  # The job uploads nothing.


def test_wrong_inputs_are_named_with_no_traceback(project):
    project.line(0, {})

    done = project.act("push", jobs="many", code=2)

    assert done.log.startswith("::error title=firstbad::`jobs` takes a whole number")
    assert "takes a whole number" in done.summary


def test_an_artifact_is_rebuilt_for_each_commit(project):
    workflow = """\
on: push
jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: ls > listing
      - uses: actions/upload-artifact@v4
        with: {name: built, path: listing}
  test:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with: {name: built}
      - name: Test
        run: test -s listing && ! grep broken listing
"""
    commits = project.line(3, {0: {".github/workflows/ci.yml": workflow}, 2: BREAK})
    project.ci(commits[0], "success")

    assert project.search_run(project.ci(commits[3], "failure")).outputs["culprit"] == commits[2]


def test_a_report_of_the_users_in_the_output_folder_is_kept(project, tmp_path):
    _, run = project.red_main()
    (tmp_path / "report.md").write_text("mine\n")
    done = project.after_run(run, out=tmp_path, code=2)
    assert ((tmp_path / "report.md").read_text(), "is in the way" in done.log) == ("mine\n", True)


def test_a_cancelled_job_does_not_wait_for_its_clone(project, tmp_path):
    _, run = project.red_main()
    (tmp_path / "bin").mkdir()
    hang = f"touch {tmp_path}/begun; sleep 600"
    (tmp_path / "bin/git").write_text(
        f'#!/bin/sh\ncase " $* " in *" clone "*) {hang};; esac\nexec {shutil.which("git")} "$@"\n'
    )
    (tmp_path / "bin/git").chmod(0o755)
    env = {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    process, finish = project.start("workflow_run", project.hub.run_event(run), env=env)
    wait_for((tmp_path / "begun").exists)

    process.terminate()
    done = finish(process.communicate()[0])

    assert (done.code, done.log.strip()) == (130, "::error title=firstbad::The search was interrupted")


def test_the_workspace_has_the_repositorys_name(project):
    commits = project.line(1, {0: {"check.sh": 'test "${PWD##*/}" = r && test ! -e broken\n'}, 1: BREAK})
    project.ci(commits[0], "success")
    assert project.after_run(project.ci(commits[1], "failure")).outputs["culprit"] == commits[1]
