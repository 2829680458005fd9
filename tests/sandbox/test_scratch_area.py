import os
import shutil
from pathlib import Path

from firstbad.sandbox import scratch_area as module
from firstbad.sandbox.scratch_area import scratch_area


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
