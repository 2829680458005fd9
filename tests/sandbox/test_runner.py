import os
import subprocess

import pytest

from tests.support.history import FIRSTBAD
from tests.support.searching import breaking_line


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
