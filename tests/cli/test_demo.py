import json
import os
import subprocess
from pathlib import Path

import pytest

from firstbad.cli import demo_release
from firstbad.cli.demo_project import CULPRIT
from firstbad.cli.main import main
from firstbad.model import Status
from firstbad.result import Result
from tests.support.history import FIRSTBAD


def test_it_finds_the_planted_break_offline_and_leaves_nothing_behind(tmp_path):
    closed = "http://127.0.0.1:0"
    env = os.environ | {"http_proxy": closed, "https_proxy": closed}
    done = subprocess.run([*FIRSTBAD, "demo"], cwd=tmp_path, env=env, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    assert CULPRIT in next(line for line in done.stdout.splitlines() if line.startswith("| Culprit"))
    for part in ("test_tax_rounds_up", "round(cents * rate / 100)", "- [ ] "):
        assert part in done.stdout
    assert "No commit is to blame. digits 2.0 (published" in done.stdout
    assert "Add `digits<2`" in done.stdout
    assert "suspects left" in done.stderr
    assert not [*tmp_path.iterdir(), *Path(os.environ["TMPDIR"]).glob("firstbad-demo-*")]


@pytest.mark.slow
def test_it_keeps_the_repository_only_in_a_new_folder(tmp_path, capsys, monkeypatch):
    # The second story keeps nothing, and the test above runs it.
    told = Result(Status.GOOD_FAILS, "", drift=(demo_release.PLANTED,))
    monkeypatch.setattr(demo_release, "search", lambda *_: told)
    kept = tmp_path / "a shop"
    assert main(["demo", "--keep", str(kept)]) == 0
    [stored] = kept.glob(".git/firstbad/**/result.json")
    assert json.loads(stored.read_text())["culprit"]["subject"] == CULPRIT
    assert int(subprocess.check_output(["git", "rev-list", "--count", "HEAD"], cwd=kept)) > 20

    for taken, words in ((kept, "is not empty"), (kept / "README.md", "cannot be made")):
        assert main(["demo", "--keep", str(taken)]) == 2
        assert words in capsys.readouterr().err
