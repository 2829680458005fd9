import os
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from firstbad.cli.main import main
from firstbad.folders import remove
from firstbad.sandbox import scratch_area as module
from firstbad.sandbox.scratch_area import scratch_area
from tests.support.history import FIRSTBAD
from tests.support.searching import OK, breaking_line, culprit_of, is_running, scratch_areas, search, wait_for


def test_a_name_like_ours_does_not_make_a_folder_or_a_link_ours(monkeypatch):
    temp = Path(os.environ["TMPDIR"])
    monkeypatch.setattr(module, "_SHORT_TEMP", temp)
    for name, text in (("firstbad-notes", "Ann"), ("firstbad-12345678", "")):
        (temp / name).mkdir()
        (temp / name / "owner").write_text(text)
        os.utime(temp / name / "owner", (0, 0))
    (temp / "firstbad-usb.link").symlink_to(temp / "unplugged")
    with scratch_area(shared=False) as area:
        shutil.copytree(area, temp / "firstbad-copy")
    mine = set(temp.iterdir())
    (temp / "firstbad-gone.link").symlink_to(temp / "firstbad-gone")  # As a killed search leaves it.
    with scratch_area(shared=False):
        pass
    assert (set(temp.iterdir()), len(mine)) == (mine, 4)


def test_a_socket_fits_in_the_temporary_folder_however_deep_ours_is(history, tmp_path):
    history.commit()
    deep = tmp_path / ("deep" * 20)
    deep.mkdir()
    bind = "import os, socket; socket.socket(socket.AF_UNIX).bind(os.environ['TMPDIR'] + '/' + 's' * 45)"
    command = f'echo "$TMPDIR" > {tmp_path}/given; python -S -c "{bind}"'
    assert history.bisect("--repeat", 1, "--", command, env={"TMPDIR": str(deep)})["status"] == "bad_passes"
    assert not os.path.lexists(Path((tmp_path / "given").read_text().strip()).parents[1])


def stuck_search(history, tmp_path):
    """A search whose fourth run hangs."""
    shas = breaking_line(history, 8, 3)
    hang = f"echo $$ > {tmp_path}/pid.new; mv {tmp_path}/pid.new {tmp_path}/pid; sleep 600"
    command = f"echo >> {tmp_path}/runs; [ $(wc -l < {tmp_path}/runs) != 4 ] || {{ {hang}; }}; {OK}"
    words = ["--no-explain", "--good", shas[0], "--", command]
    process = subprocess.Popen(
        [*FIRSTBAD, "run", *words], cwd=history.path, stdout=subprocess.PIPE, text=True
    )
    wait_for((tmp_path / "pid").exists)
    return shas, words, process, (tmp_path / "pid").read_text()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_nothing_behind(history, tmp_path, number):
    _, _, process, pid = stuck_search(history, tmp_path)
    process.send_signal(number)
    output = process.communicate()[0]
    assert (process.returncode, output.startswith("incomplete"), "4 suspects left" in output) == (
        130,
        True,
        True,
    )
    assert (is_running(pid), scratch_areas(), history.git("status", "--porcelain")) == (False, [], "")


def test_after_a_kill_the_next_search_cleans_up_and_resumes(history, tmp_path):
    shas, words, process, pid = stuck_search(history, tmp_path)
    process.kill()
    process.communicate()
    assert (is_running(pid), len(scratch_areas())) == (True, 1)
    result = history.bisect("--resume", *words)
    assert (result["culprit"]["sha"], is_running(pid), scratch_areas()) == (shas[3], False, [])
    assert len((tmp_path / "runs").read_text()) == len(result["steps"]) + 1


def test_two_searches_in_one_repository(history, tmp_path):
    shas, words, process, pid = stuck_search(history, tmp_path)
    try:
        assert culprit_of(search(history, good=shas[0])) == shas[3]
        assert (is_running(pid), len(scratch_areas())) == (True, 1)
        (tmp_path / "runs").unlink()
        (running,) = [
            path.parent
            for path in history.path.glob(".git/firstbad/runs/*/logs")
            if not (path.parent / "result.json").exists()
        ]
        refused = history.firstbad("run", "--out", running, *words)
        assert (refused.returncode, "Another search" in refused.stderr) == (2, True)
    finally:
        process.terminate()
        process.communicate()


def test_the_answer_comes_before_any_deleting(history, monkeypatch, capsys):
    shas = breaking_line(history, 1, 1)
    printed, delete = [], module._delete
    monkeypatch.setattr(
        module, "_delete", lambda *area: (printed.append(capsys.readouterr().out), delete(*area))
    )
    monkeypatch.chdir(history.path)
    assert main(["run", "--no-explain", "--confirm", "1", "--good", shas[0], "--", OK]) == 0
    assert ([text[:6] for text in printed], scratch_areas()) == (["found:"], [])


@pytest.mark.parametrize("why", ["large", "slow disk"])
def test_another_process_deletes_what_would_keep_us_waiting(monkeypatch, tmp_path, why):
    """It holds the area, so that no search deletes it twice. If it dies, the next search takes over."""
    held_up, python = threading.Event(), sys.executable
    if why == "large":
        monkeypatch.setattr(module, "SMALL_AREA", 2)
    else:
        monkeypatch.setattr(module, "LONGEST_WAIT", 0)
        monkeypatch.setattr(module, "remove", lambda path: held_up.wait())
    stuck = tmp_path / "stuck"
    stuck.write_text(f"#!/bin/sh\nenv > {tmp_path}/env; echo $$ > {tmp_path}/pid; exec /bin/sleep 600\n")
    stuck.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(stuck))
    monkeypatch.setenv("INPUT_TOKEN", "private")
    with scratch_area(shared=False) as area:
        (area / "locked/in").mkdir(parents=True)
        (area / "locked/link").symlink_to(tmp_path)
        (area / "locked").chmod(0o500)
    wait_for(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text())
    pid = int((tmp_path / "pid").read_text())
    monkeypatch.setattr(sys, "executable", python)
    monkeypatch.setattr(module, "remove", remove)
    held_up.set()
    try:
        assert module._take_over(area) is None
        assert ((area / "locked/in").is_dir(), "private" in (tmp_path / "env").read_text()) == (True, False)
    finally:
        os.kill(pid, signal.SIGKILL)
    wait_for(lambda: not is_running(pid))
    with scratch_area(shared=False):
        wait_for(lambda: not area.exists())
    assert stuck.exists()
