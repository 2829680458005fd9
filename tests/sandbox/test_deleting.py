import os
from types import SimpleNamespace

import pytest

from firstbad.sandbox import deleting


@pytest.mark.skipif(os.name != "posix", reason="needs sudo")
def test_sudo_deletes_only_what_is_left_inside_the_scratch_area(tmp_path, monkeypatch):
    area, outside, calls = tmp_path.resolve() / "area", tmp_path / "outside", tmp_path / "calls"
    for folder in (area / "built/lib", area / "mounted/disk", outside / "kept", tmp_path / "bin"):
        folder.mkdir(parents=True)
    for link in ("link", "built/link"):
        (area / link).symlink_to(outside)
    sudo = tmp_path / "bin/sudo"
    sudo.write_text(f'#!/bin/sh\necho "$TOKEN$*" >> "{calls}"\nshift\nexec "$@"\n')
    sudo.chmod(0o755)
    monkeypatch.setenv("PATH", f"{sudo.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("TOKEN", "secret")
    monkeypatch.setattr(deleting.folders, "remove", lambda path: None)  # As when the files are root's.
    mounts = [SimpleNamespace(mountpoint=str(area / "mounted/disk"))]
    monkeypatch.setattr(deleting.psutil, "disk_partitions", lambda **_: mounts)

    deleting.Trash(area / "without", waits=False).discard(area / "built")
    trash = deleting.Trash(area / "trash", waits=False, may_sudo=True)
    for path in (area, area / "..", outside, area / "link/kept", area / "mounted", area / "none"):
        trash.discard(path)
    assert not calls.exists()

    trash.discard(area / "built")
    assert calls.read_text() == f"-n rm -rf -- {area / 'built'}\n"
    assert ((area / "built").exists(), (outside / "kept").exists()) == (False, True)
