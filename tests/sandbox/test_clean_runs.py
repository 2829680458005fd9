"""Every run starts clean, and nothing that a test does reaches the user."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from firstbad.sandbox import log
from tests.support.history import FIRSTBAD
from tests.support.searching import OK, breaking_line, culprit_of, is_running, scratch_areas, search, wait_for


def test_stale_bytecode(history, monkeypatch, tmp_path):
    monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path / "bytecode"))
    shas = history.line(9, {0: {"m.py": "V=1\n"}, 6: {"m.py": "V=2\n"}})
    command = "touch -t 202001010000 m.py; python -S -c 'import m; assert m.V == 1'"
    assert culprit_of(search(history, command, good=shas[0], confirm=1)) == shas[6]


@pytest.mark.parametrize("place", ["built", "$TMPDIR/built", "../built"])
def test_stale_build(history, place):
    shas = breaking_line(history, 8, 3, {0: {".gitignore": "built\n"}})
    assert (
        culprit_of(search(history, f"[ -e {place} ] || cp state {place}; grep -q ok {place}", good=shas[0]))
        == shas[3]
    )


@pytest.mark.parametrize(
    "mischief",
    [
        'rm -rf "$PWD"',
        'tree=$PWD; cd ..; rm -rf "$tree"; ln -s CHECKOUT "$tree"',
        'rm -rf "$(dirname "$PWD")"',
        "echo bad > state; git update-index --skip-worktree state",
        "git stash -u; git checkout -qb stray; git tag stray; git branch -D main; git config core.bare true; git gc -q",
        "git push origin HEAD:refs/heads/stray",
        "mkdir -p locked/in; touch locked/in/file; chmod -R a-rwx locked; rm -rf .git",
    ],
)
def test_a_test_that_wrecks_its_tree(history, mischief):
    shas = breaking_line(history, 4, 3)
    history.git("remote", "add", "origin", str(history.path))
    history.write({"state": "stashed\n"})
    history.git("stash")
    history.write({"state": "staged\n", "untracked": "mine\n"})
    history.git("add", "state")
    before = history.snapshot()
    command = f"{OK}; code=$?; {mischief.replace('CHECKOUT', str(history.path))}; exit $code"
    assert culprit_of(search(history, command, good=shas[0], confirm=2)) == shas[3]
    assert history.snapshot() == before
    assert scratch_areas() == []


@pytest.mark.parametrize("detach", ["", "start_new_session=True", "start_new_session=True, env={}, cwd='/'"])
def test_an_orphan_holding_the_output_ends_with_the_run(history, tmp_path, detach):
    shas = breaking_line(history, 1, 1)
    orphan = f"subprocess.Popen(['/bin/sleep', '600'], {detach})"
    start = f"import subprocess; print({orphan}.pid, file=open('{tmp_path}/pids', 'a'))"
    assert culprit_of(search(history, f'python -S -c "{start}"; {OK}', good=shas[0], confirm=1)) == shas[1]
    assert [pid for pid in (tmp_path / "pids").read_text().split() if is_running(pid)] == []


def test_a_socket_fits_in_the_temporary_folder_however_deep_ours_is(history, tmp_path):
    history.commit()
    deep = tmp_path / ("deep" * 20)
    deep.mkdir()
    bind = "import os, socket; socket.socket(socket.AF_UNIX).bind(os.environ['TMPDIR'] + '/' + 's' * 45)"
    command = f'echo "$TMPDIR" > {tmp_path}/given; python -S -c "{bind}"'
    assert history.bisect("--repeat", 1, "--", command, env={"TMPDIR": str(deep)})["status"] == "bad_passes"
    assert not os.path.lexists(Path((tmp_path / "given").read_text().strip()).parents[1])


def test_a_flood_keeps_head_and_tail(history):
    history.commit()
    result = search(
        history, "echo FIRST; head -c 30000000 /dev/zero | tr '\\0' x; printf '\\n\\377LAST\\n'", repeat=1
    )
    kept = Path(result.steps[0].log).read_bytes()
    assert len(kept) < log.HEAD_BYTES + log.TAIL_BYTES + 300_000
    assert (b"\nFIRST\n" in kept, b"left out" in kept, kept.endswith(b"\xffLAST\n")) == (True, True, True)


def test_tested_code_gets_no_token_and_secrets_are_redacted(history, tmp_path, monkeypatch):
    for name in ("GITHUB_TOKEN", "GH_TOKEN", "INPUT_TOKEN", "ACTIONS_RUNTIME_TOKEN"):
        monkeypatch.setenv(name, "the-token")
    shas = breaking_line(history, 1, 1)
    out = tmp_path / "out"
    command = f'env >> {tmp_path}/seen; echo "error: $PASSWORD"; {OK}'
    result = search(history, command, good=shas[0], env={"PASSWORD": "hunter-two"}, out=str(out))
    seen = (tmp_path / "seen").read_text()
    assert ("the-token" in seen, "PASSWORD=hunter-two" in seen, f"FIRSTBAD_SHA={shas[0]}" in seen) == (
        False,
        True,
        True,
    )
    assert "error: ***" in result.failure
    assert [path for path in out.rglob("*") if path.is_file() and b"hunter-two" in path.read_bytes()] == []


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


@pytest.mark.parametrize("filler", ["commit", "test"])
def test_a_full_disk_is_an_error_and_no_verdict(history, tmp_path, filler):
    small = tmp_path / "small"
    small.mkdir()
    private = ["unshare", "-rm", "sh", "-c", f'mount -t tmpfs -o size=1m none {small} && exec "$@"', "-"]
    if subprocess.run(["sh", "-c", '"$@"', "-", *private, "true"], capture_output=True).returncode:
        pytest.skip("needs a private mount, for a small disk")
    shas = breaking_line(history, 4, 3, {2: {"big": os.urandom(2 << 20)}} if filler == "commit" else {})
    before = history.snapshot()
    done = subprocess.run(
        [*private, *FIRSTBAD, "run", "--good", shas[0], "--", "head -c 2000000 /dev/zero > big"],
        cwd=history.path,
        env={**os.environ, "TMPDIR": str(small)},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "space" in done.stderr, "Traceback" in done.stderr) == (2, True, False), (
        done.stderr
    )
    assert history.snapshot() == before
