import os
import subprocess

import pytest

from firstbad.errors import FirstbadError
from firstbad.report.errors.sandbox import Shortage
from firstbad.sandbox import machine
from tests.support.history import FIRSTBAD
from tests.support.searching import OK, breaking_line, culprit_of, search

MOCK = f"{OK} || {{ echo 'OSError: [Errno 28] No space left on device'; exit 1; }}\n"
BUILD = f"{OK} || head -c 9000000 /dev/zero > big || {{ rm big; exit 1; }}"


@pytest.mark.parametrize(
    ("words", "code"),
    [(("--", BUILD), 2), (("--setup", f"exec 2>&-; {BUILD}", "--", OK), 2), (("--", "sh mock"), 0)],
)
def test_a_disk_that_was_full_for_a_moment_is_an_error_and_a_mock_is_not(history, tmp_path, words, code):
    small = tmp_path / "small"
    small.mkdir()
    private = ["unshare", "-rm", "sh", "-c", f'mount -t tmpfs -o size=4m none {small} && exec "$@"', "-"]
    if subprocess.run(["sh", "-c", '"$@"', "-", *private, "true"], capture_output=True).returncode:
        pytest.skip("needs a private mount, for a small disk")
    shas = breaking_line(history, 1, 1, {0: {"mock": MOCK}})
    done = subprocess.run(
        [*private, *FIRSTBAD, "run", "--confirm", "1", "--no-explain", "--good", shas[0], *words],
        cwd=history.path,
        env={**os.environ, "TMPDIR": str(small)},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "then add `--resume`" in done.stderr) == (code, code == 2), done.stderr


@pytest.mark.parametrize(
    "said", ["cp: Disk quota exceeded", "sh: fork: retry: Resource temporarily unavailable"]
)
def test_a_complaint_that_is_not_the_projects_own_is_no_verdict(history, tmp_path, said):
    shas, tool = breaking_line(history, 2, 2), tmp_path / "complaint"
    tool.write_text(said)
    command = f"! cat {tool} 2>/dev/null && {OK}"
    with pytest.raises(FirstbadError, match="The machine ran out of"):
        search(history, command, good=shas[0], confirm=1)
    tool.unlink()
    assert culprit_of(search(history, command, good=shas[0], confirm=1, resume=True)) == shas[2]


@pytest.mark.parametrize(
    ("code", "kills", "found"), [(137, 1, (Shortage.MEMORY, "")), (137, 0, None), (1, 1, None)]
)
def test_a_kill_is_for_memory_only_when_the_kernel_counted_one(tmp_path, monkeypatch, code, kills, found):
    monkeypatch.setattr(machine, "_oom_kills", iter((5, 5 + kills)).__next__)
    watch = machine.MachineWatch(tmp_path)
    watch.saw(code, "")
    assert watch.shortage(lambda pattern: False) == found
