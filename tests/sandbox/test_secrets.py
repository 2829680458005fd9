import os
import subprocess

from firstbad.frameworks.common.symptoms import normalised
from firstbad.model import Outcome, Symptom, Verdict
from firstbad.sandbox.secrets import Secrets
from tests.support.searching import culprit_of, search

KEY = "swordfish-and-chips"
SUITE = """import os, pytest

@pytest.mark.parametrize("key", [os.environ["KEY"], os.environ["OTHER"]])
def test_login(key):
    assert key == os.environ["OTHER"] or not os.path.exists("bug"), key
"""


def test_a_test_whose_id_holds_a_secret_is_hunted_and_stored_without_it(history, tmp_path):
    shas, out = history.line(2, {0: {"test_it.py": SUITE}, 2: {"bug": ""}}), tmp_path / "out"
    env = {"KEY": KEY, "OTHER": "another-one"}
    result = search(history, "python -m pytest", good=shas[0], env=env, confirm=1, out=str(out))
    assert (culprit_of(result), result.tests) == (shas[2], ("test_it.py::test_login[***KEY***]",))
    assert [file for file in out.rglob("*") if file.is_file() and KEY.encode() in file.read_bytes()] == []
    assert subprocess.run([result.predicate], cwd=history.path, env=os.environ | env).returncode == 1


def test_no_part_of_a_verdict_keeps_a_secret_even_one_that_was_cut_off():
    secrets, lines = Secrets({"KEY": KEY}), (f"bad {KEY}!", f"cut at {KEY[:12]}")
    verdict = Verdict(
        Outcome.FAIL,
        KEY,
        excerpt=f"{KEY[3:]} and\n{lines[1]}",
        values={f"{KEY} [s]": 1.0},
        symptoms={KEY: Symptom(message=lines[1])},
        error_lines=lines,
        unread=(KEY,),
    )
    stored = secrets.stored(verdict)
    assert ("fish" in repr(stored), stored.excerpt) == (False, "*** and\ncut at ***")
    assert secrets.reveal((stored.error_lines, stored.values)) == (lines, verdict.values)


def test_nor_one_that_an_error_line_keeps_only_a_part_of():
    secret = "swordfish-1700000000"
    secrets, verdict = (
        Secrets({"KEY": secret}),
        Verdict(Outcome.FAIL, error_lines=(normalised(f"bad {secret}"),)),
    )
    stored = secrets.stored(verdict)
    assert ("fish" in repr(stored), secrets.reveal(stored)) == (False, verdict)
