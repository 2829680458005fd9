import os
import time

from firstbad.folders import hold
from firstbad.hunt.engine import hunt
from firstbad.request import CommandCheck, Options, Request


def test_only_old_unused_folders_of_ours_beyond_the_newest_twenty_are_removed(history, tmp_path):
    good, _ = history.line(1, {1: {"broken": ""}})
    runs = history.path / ".git/firstbad/runs"

    def search(out=None):
        options = Options(good=good, confirm=1, no_explain=True, out=out and str(out))
        hunt(Request(history.path, CommandCheck(("test ! -e broken",)), options))

    search()
    (real,) = runs.iterdir()
    given, busy, added_to, resumed, linked, old, *newest = (
        runs / f"20200101-0000{n:02}-abcd" for n in range(26)
    )
    real.rename(old)
    search(out=given)
    (tmp_path / "theirs").mkdir()
    linked.symlink_to(tmp_path / "theirs")
    for folder in (busy, added_to, resumed, runs / "mine", *newest):
        folder.mkdir()
        (folder / ".lock").touch()
    (added_to / "notes.txt").touch()
    for path in [*runs.iterdir(), *runs.glob("*/*")]:
        os.utime(path, (0, time.time() - 31 * 86_400))
    (resumed / "journal.jsonl").touch()
    before = set(runs.iterdir())

    with (busy / ".lock").open("ab") as lock:
        hold(lock.fileno())
        search()

    assert before - set(runs.iterdir()) == {old}
