import os

import pytest

from firstbad.replay.workspace import hash_files, read_owned


@pytest.mark.skipif(os.name == "nt", reason="needs links and named pipes")
def test_what_tested_code_leaves_cannot_make_us_read_for_it_or_wait(tmp_path):
    workspace, private = tmp_path / "workspace", tmp_path / "private"
    workspace.mkdir()
    private.write_text("TOKEN=ours")
    (workspace / "link").symlink_to(private)
    os.mkfifo(workspace / "pipe")
    assert read_owned(workspace / "link", os.getuid()) == b"TOKEN=ours"
    assert read_owned(workspace / "link", os.getuid() + 1) is None
    assert read_owned(workspace / "pipe", None) is None
    assert hash_files(["*"], workspace, workspace) == ""
