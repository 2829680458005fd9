import os
from types import SimpleNamespace

import pytest

from firstbad.sandbox import deleting
from firstbad.sandbox.scratch_area import scratch_area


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


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="needs root to give files away")
@pytest.mark.parametrize("may_sudo", [False, True])
def test_what_root_left_in_the_last_runs_goes_with_the_area(tmp_path, monkeypatch, may_sudo):
    removed = []
    monkeypatch.setattr(
        deleting, "_remove_as_root", lambda path, area: removed.append(path.relative_to(area))
    )
    with scratch_area(shared=False, may_sudo=may_sudo) as area:
        (area / "1/work/build/lib").mkdir(parents=True)
        (area / "1/link").symlink_to(tmp_path)
        for ours in ("1", "1/work"):
            os.chown(area / ours, 1001, 1001)
        monkeypatch.setattr(os, "geteuid", lambda: 1001)
    assert [path.as_posix() for path in removed] == ["1/work/build"] * may_sudo
