"""`--find-fix`, through the same driver as any search."""

import shlex
import subprocess
import sys

import pytest

from firstbad.errors import FirstbadError
from firstbad.hunt.dry_run import plan_lines
from firstbad.hunt.engine import hunt
from firstbad.model import Outcome
from firstbad.report import terminal
from firstbad.request import Options, Request, WorkflowCheck
from tests.support.searching import OK, culprit_of, request_for, search

PYTHON = f"{shlex.quote(sys.executable)} -B"
UNITTEST = f"{PYTHON} -m unittest"
BUG, MENDED = {"state": "bad\n"}, {"state": "ok\n"}


def find_fix(history, bad, command=OK, **options):
    return search(history, command, **{"find_fix": True, "bad": bad, "confirm": 1, "repeat": 1, **options})


def lib(total="3", more=""):
    return {"lib.py": f"def total():\n    return {total}\n{more}"}


def suite(name="test_total", mark="", body="self.assertEqual(lib.total(), 4)"):
    head = "import unittest, lib\nclass T(unittest.TestCase):\n    def test_other(self): pass\n"
    return {"test_lib.py": f"{head}{mark}    def {name}(self):\n        {body}\n"}


def said(result):
    return " ".join((result.summary, *result.next_steps, *result.notes))


def test_the_fix_is_named_and_can_be_found_again(history):
    shas = history.line(6, {0: BUG, 4: MENDED})
    stopped = find_fix(history, shas[0], max_runs=3)
    assert (stopped.status, stopped.candidates) == ("incomplete", tuple(shas[4:]))
    result = find_fix(history, shas[0], resume=True, max_runs=4)
    assert (culprit_of(result), result.parent.sha, result.direction) == (shas[4], shas[3], "fix")
    assert {step.sha: step.outcome for step in result.confirmation} == {shas[4]: "pass", shas[3]: "fail"}
    assert f"git cherry-pick -x {shas[4][:8]}" in result.next_steps[0]
    assert f"--good {shas[4][:12]} --bad {shas[3][:12]} --find-fix" in result.reproduce
    assert "Range: 6 commits" in " ".join(plan_lines(request_for(history, find_fix=True, bad=shas[0])))

    assert subprocess.run([result.predicate], cwd=history.path, check=False).returncode == 0
    history.git("bisect", "start", "--term-old=broken", "--term-new=fixed", shas[5], shas[2])
    assert f"{shas[4]} is the first" in history.git("bisect", "run", result.predicate)


def test_a_fix_that_was_reverted_is_not_todays(history):
    shas = history.line(8, {0: BUG, 2: MENDED, 6: BUG, 7: MENDED})
    result = find_fix(history, shas[0])
    assert (culprit_of(result), f"{shas[2][:8]} did not last" in said(result)) == (shas[7], True)


def test_the_search_starts_where_a_release_branched_and_enters_a_merge(history):
    base = history.commit(BUG)
    history.git("switch", "-qc", "release")
    release = history.commit()
    history.git("switch", "-qc", "topic", base)
    branch = [history.commit(), history.commit(MENDED), history.commit()]
    history.git("switch", "-q", "main")
    history.commit()
    merge = history.merge("topic")
    result = find_fix(history, release, jobs=2)
    assert (culprit_of(result), result.merge) == (branch[1], merge)


def test_a_merge_that_mends_only_as_a_whole_is_picked_with_its_mainline(history):
    base = history.commit()
    history.git("switch", "-qc", "topic")
    history.commit({"left": "1"})
    history.git("switch", "-q", "main")
    history.commit({"right": "1"})
    merge = history.merge("topic")
    result = find_fix(history, base, "test -e left -a -e right")
    assert (culprit_of(result), f"-m 1 {merge[:8]}" in said(result)) == (merge, True)


@pytest.mark.parametrize("command", [UNITTEST, f"{PYTHON} check.py"], ids=["test", "script"])
def test_another_failure_is_neither_the_bug_nor_a_pass(history, command):
    first = {**lib(), **suite(), "check.py": "import lib\nassert lib.total() == 4, lib.total()\n"}
    shas = history.line(4, {0: first, 1: lib("2"), 2: lib("__import__('gone')"), 4: lib("4")})
    result = find_fix(history, shas[0], command)
    assert (result.status, result.candidates) == ("range", tuple(shas[2:]))
    assert ("ModuleNotFoundError" in result.summary, "another form" in said(result)) == (True, True)
    history.git("checkout", "-q", shas[2])
    assert subprocess.run([result.predicate], cwd=history.path, check=False).returncode == 125


def test_another_assertion_of_the_test_is_another_failure(history):
    both = suite(body="self.assertEqual(lib.size, 1)\n        self.assertEqual(lib.total(), 4)")
    sizes = [lib(total, f"size = {size}\n") for total, size in ((3, 1), (4, 2), (4, 1))]
    shas = history.line(2, {0: {**sizes[0], **both}, 1: sizes[1], 2: sizes[2]})
    assert find_fix(history, shas[0], UNITTEST).candidates == tuple(shas[1:])


def test_an_error_is_not_a_silent_failure(history):
    shas = history.line(3, {0: {"check": "exit 1"}, 2: {"check": "echo fatal: x; exit 1"}, 3: {"check": ""}})
    assert find_fix(history, shas[0], "sh check").candidates == tuple(shas[2:])


def test_a_skipped_or_deleted_test_is_no_fix(history):
    skipped = suite(mark="    @unittest.skip('later')\n")
    shas = history.line(4, {0: {**lib(), **suite()}, 1: skipped, 2: suite(), 3: lib("4"), 4: suite("helper")})
    never = find_fix(history, shas[0], UNITTEST, good=shas[1])
    assert (never.status, f"skipped from {shas[1][:8]} on" in never.summary) == ("unsupported", True)
    before_it_went = find_fix(history, shas[0], UNITTEST)
    assert (culprit_of(before_it_went), before_it_went.tests) == (shas[3], ("test_lib.T.test_total",))


def test_commits_that_only_skip_the_test_are_not_offered_as_the_bad_end(history):
    skipped = suite(mark="    @unittest.skip('later')\n")
    shas = history.line(2, {0: {**lib(), **suite()}, 1: skipped, 2: {**lib("4"), **suite()}})
    result = find_fix(history, shas[0], UNITTEST)
    assert (result.candidates, "another form" in said(result)) == (tuple(shas[1:]), False)
    assert "`--overlay`" in result.next_steps[0]


def test_a_renamed_test_is_followed(history):
    shas = history.line(2, {0: {**lib(), **suite()}, 1: suite("test_sum"), 2: lib("4")})
    result = find_fix(history, shas[0], UNITTEST)
    assert (culprit_of(result), result.tests) == (shas[2], ("test_lib.T.test_sum",))


def test_a_test_that_is_not_written_yet_needs_an_overlay(history):
    shas = history.line(2, {0: {**lib(), **suite("helper")}, 1: lib("4"), 2: {**suite(), "new.sh": "true"}})
    one = f"{UNITTEST} test_lib.T.test_total"
    for command, status in ((one, "unsupported"), ("sh new.sh", "unsupported"), (UNITTEST, "bad_passes")):
        result = find_fix(history, shas[0], command)
        assert (result.status, "--overlay" in result.next_steps[0]) == (status, True), command
    assert culprit_of(find_fix(history, shas[0], one, overlay=("test_lib.py",))) == shas[1]


def test_a_newer_test_that_does_not_load_does_not_show_the_bug(history):
    needs_more = {"test_lib.py": "from lib import more\n" + suite()["test_lib.py"]}
    shas = history.line(2, {0: lib(), 1: lib("4"), 2: {**lib("4", "more = 1\n"), **needs_more}})
    result = find_fix(history, shas[0], UNITTEST, overlay=("test_lib.py",))
    assert (result.status, "does not load" in result.summary) == ("unsupported", True)


def test_each_test_has_its_fix_and_a_loosened_one_is_pointed_out(history):
    second = "    def test_size(self):\n        self.assertTrue({})\n"
    tests = [{"test_lib.py": suite()["test_lib.py"] + second.format(value)} for value in (0, 1)]
    shas = history.line(2, {0: {**lib(), **tests[0]}, 1: lib("4"), 2: tests[1]})
    result = find_fix(history, shas[0], UNITTEST)
    assert (culprit_of(result), result.tests) == (shas[1], ("test_lib.T.test_total",))
    assert [(more.culprit.sha, more.tests) for more in result.more] == [(shas[2], ("test_lib.T.test_size",))]
    assert result.next_steps[0].endswith(
        f"-x {shas[1][:8]}`. The other failing tests need {shas[2][:8]} too."
    )
    assert (
        f"{shas[2][:8]} may have made `test_lib.T.test_size` pass only by changing `test_lib.py`."
        in result.notes
    )
    for sha, code in ((shas[0], 1), (shas[1], 0)):
        history.git("checkout", "-q", sha)
        assert subprocess.run([result.predicate], cwd=history.path, check=False).returncode == code
    assert "by changing the test" in find_fix(history, shas[1], UNITTEST, good=shas[2]).summary


def test_ends_with_no_fix_between_them(history):
    shas = history.line(3, {0: MENDED, 1: BUG, 3: MENDED})
    assert "still fails" in find_fix(history, shas[1], good=shas[2]).summary
    assert "leave out `--find-fix`" in said(find_fix(history, shas[1], good=shas[0]))
    for good, bad in ((3, 1), (1, 3), (2, 0)):
        assert "--find-fix" in said(search(history, good=shas[good], bad=shas[bad], repeat=1))
    history.git("switch", "-qc", "release", shas[0])
    assert "bug began on the branch" in find_fix(history, history.commit(BUG), good="main").summary


def test_a_job_is_replayed_though_the_bad_end_is_older_than_its_workflow(history):
    workflow = f"on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n    - run: {OK}\n"
    workflow = workflow.replace("    - run", "    - uses: actions/checkout@v4\n    - run")
    shas = history.line(2, {0: BUG, 1: MENDED, 2: {".github/workflows/ci.yml": workflow}})
    options = Options(bad=shas[0], find_fix=True, confirm=1, no_explain=True)
    assert (
        culprit_of(hunt(Request(history.path, WorkflowCheck(".github/workflows/ci.yml"), options))) == shas[1]
    )


def test_a_person_may_judge(history):
    shas = history.line(4, {})
    request = request_for(history, (), find_fix=True, bad=shas[0])
    result = hunt(request, ask=lambda asked: Outcome.PASS if asked.commit.sha in shas[3:] else Outcome.FAIL)
    assert culprit_of(result) == shas[3]


def test_a_flake_that_was_mended(history, tmp_path):
    shas = history.line(2, {0: BUG, 2: MENDED})
    count = f"{tmp_path}/$FIRSTBAD_SHA"
    three_in_four = f"{OK} || {{ echo >> {count}; test $(($(wc -l < {count}) % 4)) = 0; }}"
    result = find_fix(history, shas[0], three_in_four, flaky=True, confidence=0.8)
    assert (culprit_of(result), result.odds.culprit.failures) == (shas[2], 0)
    assert "fail less often" in result.summary


@pytest.mark.parametrize(
    ("options", "word"),
    [({"bad": None}, "--bad"), ({"wall_time": True}, "numbers"), ({"since": "2020-01-01"}, "--since")],
)
def test_what_cannot_find_a_fix_is_refused(history, options, word):
    with pytest.raises(FirstbadError, match=word):
        search(history, **{"find_fix": True, "bad": "HEAD", **options})


def test_the_first_release_and_the_branches_that_lack_the_fix(history):
    shas = history.line(3, {0: MENDED, 1: BUG, 2: MENDED})
    branches = {
        "1.0.x": (0, {"state": "ok, in an older way\n"}),  # Older than the bug.
        "1.1.x": (1, None),
        "1.2.x": (1, {"state": "worse\n"}),
        "1.3.x": (1, {**MENDED, "news": "backported\n"}),
        "topic": (1, None),
    }
    for name, (start, files) in branches.items():
        history.git("switch", "-qc", name, shas[start])
        history.commit(files)
    history.git("update-ref", "refs/remotes/fork/1.4.x", "topic")
    history.git("tag", "v1.3.1", "1.3.x")
    history.git("tag", "v2.0", shas[3])
    history.git("tag", "v1.1", shas[1])
    history.git("switch", "-qc", "2.x", shas[3])
    history.git("revert", "--no-edit", shas[2])

    result = find_fix(history, shas[1], good="main", no_explain=False)

    listed = {(item.kind, item.target): item.reason for item in result.blast_radius}
    backported = "lacks the fix and has the bug; a cherry-pick applies and mends it"
    assert listed == {
        ("release", "v2.0"): "the first release with the fix",
        (
            "release",
            "v1.3.1",
        ): f"the first release with its cherry-pick {history.git('rev-parse', '1.3.x')[:8]}",
        ("branch", "1.1.x"): backported,
        ("branch", "1.2.x"): "lacks the fix and has the bug; a cherry-pick conflicts",
        ("branch", "1.4.x"): "lacks the fix; a cherry-pick applies",
        ("branch", "2.x"): backported,
    }
    assert ("already on `1.3.x`" in said(result), "`1.0.x` does not have" in said(result)) == (True, True)


def test_the_lines_of_the_fix_are_shown_and_each_fix_has_its_release(history):
    second = "    def test_more(self):\n        self.assertEqual(lib.more, 1)\n"
    bad = history.commit({**lib(more="more = 0\n"), "test_lib.py": suite()["test_lib.py"] + second})
    history.commit({**lib("4", "more = 0\n"), "a.py": "import os\n", "CHANGES": "Mended.\n"})
    history.git("tag", "v1.1")
    other = history.commit(lib("4", "more = 1\n"))
    history.git("tag", "v1.2")
    result = find_fix(history, bad, UNITTEST)
    assert [(hunk.path, hunk.proved) for hunk in result.changes] == [
        ("lib.py", False),
        ("a.py", False),
        ("CHANGES", False),
    ]
    screen = terminal.render(result)
    assert ("+    return 4" in screen, "Mended." in screen) == (True, False)
    assert [(item.target, other[:8] in item.reason) for item in result.blast_radius] == [
        ("v1.1", False),
        ("v1.2", True),
    ]
    assert said(result).count("ran only") <= 1
