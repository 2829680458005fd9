import os
import stat

import pytest

from firstbad.folders import write_atomically


@pytest.mark.parametrize(("mode", "expected"), [(None, 0o640), (0o600, 0o600), (0o755, 0o755)])
def test_the_mode_is_the_given_one_or_the_umasks(tmp_path, mode, expected):
    path = tmp_path / ("n" * 255)
    before = os.umask(0o027)
    try:
        write_atomically(path, b"new", mode, durable=True)
    finally:
        os.umask(before)
    assert (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == (b"new", expected)
    assert list(tmp_path.iterdir()) == [path]


def test_a_link_is_replaced_and_not_followed(tmp_path):
    (tmp_path / "theirs").write_text("theirs")
    (tmp_path / "link").symlink_to("theirs")
    write_atomically(tmp_path / "link", b"new")
    assert [(tmp_path / name).read_text() for name in ("theirs", "link")] == ["theirs", "new"]


def test_a_failure_leaves_no_draft(tmp_path):
    (tmp_path / "folder").mkdir()
    with pytest.raises(IsADirectoryError):
        write_atomically(tmp_path / "folder", b"new")
    assert list(tmp_path.iterdir()) == [tmp_path / "folder"]


def test_a_file_that_has_the_drafts_name_is_left_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "urandom", bytes)
    theirs = tmp_path / ".file.00000000.tmp"
    theirs.write_text("theirs")
    with pytest.raises(FileExistsError):
        write_atomically(tmp_path / "file", b"new")
    assert theirs.read_text() == "theirs"
