"""The script around the check: its limits, and what it may do to a checkout."""

import os
import shutil
import signal
import subprocess
import sys
from functools import partial

import pytest

from firstbad.judges.settings import ByNumber, ByPicture
from firstbad.model import Failure
from firstbad.request import WorkflowCheck
from tests.support.predicates import Check
from tests.support.searching import OK, breaking_line, culprit_of, search, wait_for

NUMBER = ByNumber(r"(\d+)", limit=5)


def without_python(tmp_path):
    folder = tmp_path / "bin"
    folder.mkdir()
    for name in ("git", "sh", "bash", "dirname", "mktemp", "rm", "grep", "awk"):
        (folder / name).symlink_to(shutil.which(name))
    return str(folder)


def test_an_exit_code_needs_neither_python_nor_another_file(history, tmp_path, monkeypatch):
    shas = breaking_line(history, 4, 3)
    check = Check(history, OK).write(python="none")
    assert list(check.out.iterdir()) == [check.path]
    monkeypatch.setenv("PATH", without_python(tmp_path))
    assert check.bisect(shas[0]) == shas[3]


def test_with_no_python_the_bisection_stops_and_nothing_is_marked(history, tmp_path, monkeypatch):
    shas = history.line(4, {})
    check = Check(history, "echo 7").write(NUMBER, python="none")
    monkeypatch.setenv("PATH", without_python(tmp_path))
    done = check.run()
    assert (done.returncode, "needs Python 3.11" in done.stderr) == (255, True)
    check.bisect(shas[0])
    assert history.git("bisect", "log").count("git bisect ") == 1


def test_a_picture_names_the_packages_that_it_needs(history, tmp_path):
    history.commit()
    done = Check(history, "true").write(ByPicture("a.png")).run(PATH=without_python(tmp_path))
    assert (done.returncode, "numpy, scipy and Pillow" in done.stderr) == (255, True)


def test_a_fault_of_the_judge_is_no_verdict(history):
    history.commit()
    assert Check(history, "echo 7").write(ByNumber("("), runs=2).run().returncode == 255


@pytest.mark.parametrize("name", ["judge-*.zip", "overlay-*/state"])
def test_it_stops_without_the_files_beside_it(history, name):
    breaking_line(history, 1, 1)
    check = Check(history, "echo 7", overlay=("state",)).write(NUMBER, python=sys.executable)
    next(check.out.glob(name)).unlink()
    before, done = history.snapshot(), check.run()
    assert (done.returncode, "beside it" in done.stderr, history.snapshot()) == (255, True, before)


@pytest.mark.parametrize("settings", [None, NUMBER])
@pytest.mark.skipif(not shutil.which("timeout"), reason="needs timeout")
def test_a_hang_fails_only_where_one_is_hunted(history, settings):
    history.commit()
    check = Check(history, "sleep 600", timeout=0.3)
    assert check.write(settings, python=sys.executable, runs=2).run().returncode == 125
    check.failure = Failure(timed_out=True)
    assert check.write(python=sys.executable).run().returncode == 1


@pytest.mark.skipif(not shutil.which("timeout"), reason="needs timeout")
def test_a_set_up_that_hangs_is_never_the_hunted_hang(history):
    history.commit()
    check = Check(history, "true", setup="sleep 600", timeout=0.3)
    check.failure = Failure(timed_out=True)
    assert check.write(python="none").run().returncode == 125


@pytest.mark.parametrize(("reset", "order"), [(None, "s t t"), ("echo r >> order", "r s t r s t")])
def test_the_set_up_is_repeated_only_after_a_reset(history, reset, order):
    history.commit()
    check = Check(history, "echo t >> order", setup="echo s >> order", reset=reset)
    assert check.write(python="none", runs=2).run().returncode == 0
    assert (history.path / "order").read_text().split() == order.split()


def test_a_variable_is_asked_for_and_not_stored(history):
    history.commit()
    check = Check(history, 'echo "${#KEY}"', env={"KEY": "hunter-two"}).write(NUMBER, python=sys.executable)
    assert "hunter-two" not in check.path.read_text()
    assert [check.run(**env).returncode for env in ({}, {"KEY": "hunter-two"})] == [255, 1]


def test_what_lies_under_an_overlay_comes_back(history, tmp_path):
    history.commit({"d/file": "today", "link": "today", "new": "today"})
    command = "grep -q today link && grep -q today new && git clean -fdxq && rm -r d"
    check = Check(history, command, overlay=("d", "d/file", "link", "new")).write(python="none")
    history.write({"d/file": "mine", "link": None, "new": None})
    (history.path / "link").symlink_to(tmp_path / "nowhere")
    before = history.snapshot()
    assert check.run().returncode == 0
    assert (history.snapshot(), (history.path / "link").is_symlink()) == (before, True)
    assert list(history.path.glob(".git/firstbad-*")) == []


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGTERM])
def test_it_comes_back_after_an_interrupt_too(history, tmp_path, number):
    history.commit({"file": "today"})
    heed = partial(signal.signal, number, signal.SIG_DFL)  # Under `nohup` it would be ignored.
    check = Check(history, f"touch {tmp_path}/began; sleep 600", overlay=("file",)).write(python="none")
    history.write({"file": "mine"})
    process = subprocess.Popen([check.path], cwd=history.path, start_new_session=True, preexec_fn=heed)
    wait_for((tmp_path / "began").exists)
    os.killpg(process.pid, number)
    assert (process.wait(), (history.path / "file").read_text()) == (130, "mine")


def test_a_jobs_variable_cannot_point_the_clean_up_at_the_users_folder(history, tmp_path):
    (mine := tmp_path / "mine").mkdir()
    job = f"{{runs-on: ubuntu-latest, env: {{work: '{mine}'}}, steps: [{{name: Test, run: 'true'}}]}}"
    history.commit({"ci.yml": f"on: push\njobs: {{t: {job}}}\n"})
    Check(history, WorkflowCheck("ci.yml")).write(python="none").run()
    assert mine.is_dir()


def test_the_first_run_of_a_duration_does_not_count(history):
    history.commit()
    check = Check(history, "test -e warm || { touch warm; exit 1; }", wall_time=True)
    assert check.write(ByNumber(limit=600), python=sys.executable).run().returncode == 0


def test_after_a_flaky_search_a_failure_that_needs_an_earlier_test_still_shows(history):
    suite = "import unittest\nclass T(unittest.TestCase):\n ok = 1\n def test_b(self): assert T.ok\n"
    shas = history.line(
        1, {0: {"test_m.py": suite}, 1: {"test_m.py": f"{suite} def test_a(self): T.ok = 0\n"}}
    )
    result = search(history, "python -m unittest", good=shas[0], flaky=True, confidence=0.9)
    assert culprit_of(result) == shas[1]
    assert subprocess.run([result.predicate], cwd=history.path, check=False).returncode == 1
