"""Whole searches, from a red check to the guilty lines."""

import math
from pathlib import Path

import pytest

from firstbad.hunt.engine import hunt
from firstbad.model import Status
from firstbad.report.result_json import to_json
from firstbad.request import CommandCheck, Options, Request
from tests.support.history import History
from tests.support.searching import request_for

PYTEST = "python -m pytest -q -p no:cacheprovider"
NO_BUG = "! grep -rq bug src"


@pytest.fixture(autouse=True)
def quick_pytest(monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


def search(history, good, command, **options):
    request = request_for(history, command, good=good, confirm=1, **{"no_explain": False, **options})
    return to_json(hunt(request))


def explain_runs(result):
    return [step for step in result["steps"] if step["phase"] == "explain"]


def hunks(result):
    return [(hunk["path"], hunk["start"], hunk["end"]) for hunk in result["hunks"]]


def squash(history):
    """32 hunks in 8 files, of which one is the bug."""

    def files(word):
        return {f"src/f{n}.txt": "".join(f"{word} {k}\nsame\n" for k in range(4)) for n in range(8)}

    good = history.commit(files("old"))
    changed = files("new")
    culprit = history.commit({**changed, "src/f6.txt": changed["src/f6.txt"].replace("new 2", "bug")})
    history.commit()
    return good, culprit


def test_one_hunk_of_many_and_a_revert_that_works(history):
    good, culprit = squash(history)
    before = history.snapshot()
    result = search(history, good, NO_BUG)
    assert hunks(result) == [("src/f6.txt", 5, 5)]
    assert "-old 2\n+bug" in result["hunks"][0]["diff"]
    assert len(explain_runs(result)) <= 2 * math.log2(32) + 2
    assert result["revert"] == {"applies": True, "outcome": "pass"}
    assert result["next_steps"][0] == f"Revert: `git revert {culprit[:8]}`."
    assert result["blast_radius"][0]["target"] == "src/f6.txt"
    assert "`src/f6.txt:5`" in Path(result["predicate"]).with_name("report.md").read_text()
    assert history.snapshot() == before


def test_no_explain_makes_no_runs_and_keeps_the_blast_radius(history):
    result = search(history, squash(history)[0], NO_BUG, no_explain=True)
    assert (explain_runs(result), result["hunks"], result["revert"]) == ([], [], None)
    assert sum(item["kind"] == "changed" for item in result["blast_radius"]) == 8
    report = Path(result["predicate"]).with_name("report.md").read_text()
    assert ("**Changed** `src/" in report, "uilty" in report) == (True, False)


def test_a_limit_keeps_the_culprit_and_resume_repeats_nothing(history, tmp_path):
    good, culprit = squash(history)
    command = f"echo >> '{tmp_path}/runs'; {NO_BUG}"
    stopped = search(history, good, command, max_runs=9)
    assert (stopped["status"], stopped["culprit"]["sha"]) == ("found", culprit)
    assert stopped["revert"]["outcome"] == "pass"
    assert any("while looking for the hunks at fault" in note for note in stopped["notes"])
    resumed = search(history, good, command, resume=True)
    assert hunks(resumed) == [("src/f6.txt", 5, 5)]
    assert len((tmp_path / "runs").read_text()) == len(resumed["steps"])


def test_a_hunk_that_fails_only_for_want_of_another_is_not_blamed_alone(history):
    old = {"a.py": "from z import *\ndef f():\n    return 1\n", "m.py": "", "z.py": ""}
    good = history.commit(old)
    history.commit(
        {"a.py": old["a.py"].replace("1", "g()"), "m.py": "x = 1\n", "z.py": "def g():\n    return 2\n"}
    )
    result = search(history, good, "python -S -c 'import a; assert a.f() == 1'")
    assert hunks(result) == [("a.py", 3, 3), ("z.py", 1, 2)]
    assert [(hunk["function"], hunk["proved"]) for hunk in result["hunks"]] == [("f", True), ("g", False)]


def test_an_install_that_holds_the_code_does_not_mislead(history):
    good, _ = squash(history)
    history.commit({".gitignore": "built\n"})
    result = search(history, good, "! grep -q bug built", setup="cat src/* > built")
    assert hunks(result) == [("src/f6.txt", 5, 5)]


def test_a_test_added_with_the_bug_comes_after_it(history):
    good = history.commit({"zoo.py": "N = 1\n", "test_old.py": "def test_old(): pass\n"})
    test = "import zoo\ndef test_n(): assert zoo.N == 1\n"
    history.commit({"zoo.py": "N = 2\n", "test_new.py": test, "notes.md": "x\n"})
    result = search(history, good, PYTEST)
    assert hunks(result) == [("zoo.py", 1, 1), ("test_new.py", 1, 2)]
    assert [hunk["proved"] for hunk in result["hunks"]] == [True, False]
    assert result["next_steps"][0].startswith("Revert")
    assert any("removes a failing test" in note for note in result["notes"])


def test_a_new_test_is_not_blamed_for_failing_without_its_code(history):
    good = history.commit({"zoo.py": "N = 1\n", "test_old.py": "def test_old(): pass\n"})
    history.commit(
        {"zoo.py": "N = 3\n", "test_new.py": "import zoo\ndef test_n(): assert zoo.N == 2\n", "a.py": ""}
    )
    assert hunks(search(history, good, PYTEST)) == [("zoo.py", 1, 1), ("test_new.py", 1, 2)]


def test_a_test_that_fails_alone_is_the_whole_cause(history):
    good = history.commit({"zoo.py": "N = 1\n", "test_old.py": "def test_old(): pass\n"})
    history.commit(
        {"zoo.py": "N = 1\nM = 1\n", "test_new.py": "import zoo\ndef test_n(): assert zoo.N == 2\n"}
    )
    result = search(history, good, PYTEST)
    assert hunks(result) == [("test_new.py", 1, 2)]
    assert "older fault" in result["next_steps"][0]


def test_other_broken_tests_and_a_revert_that_breaks_later_work(history):
    tests = "import zoo\ndef test_a(): assert zoo.A == 1\ndef test_b(): assert zoo.B == 1\n"
    good = history.commit({"zoo.py": "A = 1\nB = 1\n", "test_zoo.py": tests})
    fresh = "def test_fresh(): assert 0\n"
    history.commit({"zoo.py": "A = 2\nB = 2\n", "new.py": "C = 1\n", "test_fresh.py": fresh})
    later = "def test_later():\n    import new\n"
    history.commit(
        {"test_zoo.py": tests.replace("B == 1", "B"), "test_fresh.py": None, "test_later.py": later}
    )
    result = search(history, good, PYTEST)
    assert result["tests"] == ["test_zoo.py::test_a"]
    assert [item["target"] for item in result["blast_radius"] if item["kind"] == "also_broken"] == [
        "test_zoo.py::test_b"
    ]
    assert result["revert"] == {"applies": True, "outcome": "fail"}
    assert "The revert breaks `test_later.py::test_later`." in result["notes"]
    assert result["next_steps"][0].startswith("Fix forward in `zoo.py`")


def test_a_check_that_stops_at_the_first_failure_hides_nothing(history):
    """Our plugin is what lifts the `-x`, though this pytest loads no plugin by itself."""
    tests = "import zoo\ndef test_a(): assert zoo.A == 1\ndef test_b(): assert zoo.A < 2\n"
    good = history.commit({"zoo.py": "A = 1\n", "test_zoo.py": tests})
    history.commit({"zoo.py": "A = 2\n"})
    history.commit({"test_zz.py": "def test_unrelated(): assert 0\n"})
    result = search(history, good, f"{PYTEST} -x")
    broken = [item["target"] for item in result["blast_radius"] if item["kind"] == "also_broken"]
    assert broken == ["test_zoo.py::test_b"]
    assert result["revert"] == {"applies": True, "outcome": "pass"}
    assert "The revert does not mend `test_zz.py::test_unrelated`." in result["notes"]


def test_the_guilty_files_own_test_leads_the_others(history):
    files = {"a.py": "", "z.py": "", "test_a.py": "import a\n", "test_both.py": "import a, z\n"}
    good = history.commit(files)
    history.commit({"a.py": "x = 1\n", "z.py": "bug = 1\n"})
    result = search(history, good, "! grep -q bug z.py")
    assert [
        (item["target"], item["reason"]) for item in result["blast_radius"] if item["kind"] == "test"
    ] == [
        ("test_both.py", "imports `z.py`"),
        ("test_a.py", "imports `a.py`"),
    ]


def test_a_conflict_means_fix_forward(history):
    good, *_ = (history.commit({"src/a": text}) for text in ("fine\n", "bug\n", "bug, reworded\n"))
    result = search(history, good, NO_BUG)
    assert (result["revert"], explain_runs(result)) == ({"applies": False, "outcome": None}, [])
    assert hunks(result) == [("src/a", 1, 1)]
    assert "A revert conflicts" in result["next_steps"][0]


def test_a_merge_is_reverted_against_the_parent_that_passed(history):
    good = history.commit()
    history.git("switch", "-qc", "side")
    history.commit({"one": "1\n", "unrelated": "x\n"})
    history.git("switch", "-q", "main")
    history.commit({"other": "1\n"})
    merge = history.merge("side")
    result = search(history, good, "! { test -f one && test -f other; }")
    assert hunks(result) == [("one", 1, 1)]
    assert result["next_steps"][0] == f"Revert: `git revert -m 1 {merge[:8]}`."


def test_an_error_never_costs_the_culprit(history, monkeypatch):
    def broken(*args):
        raise RuntimeError("out of order")

    monkeypatch.setattr("firstbad.explain.culprit.blast_radius", broken)
    monkeypatch.setattr("firstbad.explain.culprit.Patch", broken)
    good, culprit = squash(history)
    result = hunt(Request(history.path, CommandCheck((NO_BUG,)), Options(good=good, confirm=1)))
    assert (result.status, result.culprit.sha, result.revert.applies) == (Status.FOUND, culprit, True)
    assert sum("out of order" in note for note in result.notes) == 2


def test_a_submodule_that_moves_is_a_hunk(history, tmp_path):
    library = History(tmp_path / "library")
    fine, broken = library.commit({"a": "fine\n"}), library.commit({"a": "bug\n"})
    history.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.path), "src")
    history.git("-C", "src", "checkout", "-q", fine)
    good = history.commit()
    history.git("-C", "src", "checkout", "-q", broken)
    history.commit()
    history.git("clone", "-q", ".", str(tmp_path / "clone"))
    result = history.bisect(
        "--good", good, "--confirm", 1, "--", "grep -q fine src/a", cwd=tmp_path / "clone"
    )
    assert [hunk["diff"] for hunk in result["hunks"]] == [
        f"-Subproject commit {fine}\n+Subproject commit {broken}"
    ]
    assert result["revert"] == {"applies": True, "outcome": "pass"}


def test_a_large_tangled_commit_with_tests_of_its_own(history):
    """Every module starts to use a new helper, so no half of the commit imports. `m17.f` is off by one."""

    def module(number, new):
        value = f"scaled_by({2 if number == 17 else 1})" if new else "1"
        return f"{'from util import scaled_by' * new}\n\n\nimport sys\n\n\ndef f():\n    return {value}\n"

    names = [f"m{number}" for number in range(30)]
    test = f"import unittest, {', '.join(names)}\n\n\nclass T(unittest.TestCase):\n"
    test += "    def test_old(self):\n        self.assertEqual(m17.f(), 1)\n"
    files = {f"m{number}.py": module(number, False) for number in range(30)}
    good = history.commit(
        files | {"util.py": "", "app.py": "import m17\ndef main():\n    m17.f()\n", "test_z.py": test}
    )
    history.commit(
        {f"m{number}.py": module(number, True) for number in range(30)}
        | {"util.py": "def scaled_by(n):\n    return n\n"}
        | {"test_z.py": f"{test}\n    def test_new(self):\n        self.assertEqual(m17.f(), 2)\n"}
    )
    result = search(history, good, "python -m unittest")
    first, *needed = result["hunks"]
    assert (first["path"], first["function"], first["proved"]) == ("m17.py", "f", True)
    assert first["evidence"] == "the failing run executes these lines"
    assert {(hunk["path"], hunk["proved"]) for hunk in needed} == {("m17.py", False), ("util.py", False)}
    assert len(explain_runs(result)) <= 12
    assert result["next_steps"][0].startswith("Update the old test `test_z.T.test_old`")
    quick = search(history, good, "python -m unittest", no_explain=True)
    assert quick["next_steps"][0].startswith("Update the old test")
    assert [
        (item["kind"], item["target"], item["reason"]) for item in result["blast_radius"] if item["checklist"]
    ] == [
        ("caller", "app.py", "calls `f` in `main`"),
        ("test", "test_z.py", "has the failing test"),
    ]
