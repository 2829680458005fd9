"""Shortcuts steer; fresh runs prove."""

import math
import socket
import sys

import pytest

from firstbad.request import Hints
from tests.support.searching import OK, breaking_line, culprit_of, runs_in, search

PYTEST = "python -m pytest -q -p no:cacheprovider"


def test_one_install_for_each_set_of_dependency_files(history, tmp_path):
    shas = breaking_line(
        history, 32, 21, {0: {"requirements.txt": "a==1\n"}, 2: {"requirements.txt": "a==2\n"}}
    )
    setup = f"echo $FIRSTBAD_SHA >> {tmp_path}/installs; mkdir deps; cat requirements.txt > deps/installed"
    result = search(history, f"cmp deps/installed requirements.txt && {OK}", good=shas[0], setup=setup)
    assert culprit_of(result) == shas[21]
    assert (tmp_path / "installs").read_text().split() == [shas[0], shas[32], shas[21], shas[20]]


@pytest.mark.parametrize("at", [2, 4, 7])
def test_stale_dependencies_never_decide(history, at):
    pins = {0: {"requirements.txt": "1\n"}, at: {"requirements.txt": "2\n"}}
    shas = history.line(8, pins)
    setup = "[ -d deps ] || { mkdir deps; cat requirements.txt > deps/version; }"
    assert culprit_of(search(history, "grep -q 1 deps/version", good=shas[0], setup=setup)) == shas[at]


def test_a_set_up_that_builds_runs_for_every_commit(history):
    shas = breaking_line(history, 16, 5, {0: {".gitignore": "built\n"}})
    result = search(history, "grep -q ok built", good=shas[0], setup="[ -e built ] || cat state > built")
    assert culprit_of(result) == shas[5]
    assert len(result.steps) <= math.log2(16) + 9


def test_a_build_that_passes_for_an_install_is_caught_by_confirmation(history):
    shas = breaking_line(history, 16, 5, {0: {"requirements.txt": "1\n"}, 1: {"requirements.txt": "2\n"}})
    result = search(history, "grep -q ok built", good=shas[0], setup="cat stat? requirements.txt > built")
    assert culprit_of(result) == shas[5]
    assert any("without any" in note for note in result.notes)


def test_a_test_that_spoils_its_install(history):
    shas = breaking_line(history, 4, 3)
    result = search(history, f"! test -s db && echo row >> db && {OK}", good=shas[0], setup="touch db")
    assert culprit_of(result) == shas[3]


def test_an_install_that_edits_a_tracked_file(history):
    shas = breaking_line(history, 8, 3, {0: {"settings": "off\n"}})
    result = search(history, f"grep -q on settings && {OK}", good=shas[0], setup="echo on > setting[s]")
    assert (culprit_of(result), result.notes) == (shas[3], ())


def test_reset_runs_before_every_run(history, tmp_path):
    shas = breaking_line(history, 4, 3)
    database = tmp_path / "rows"
    result = search(history, f"mkdir {database} && {OK}", good=shas[0], reset=f"rm -rf {database}", jobs=4)
    assert culprit_of(result) == shas[3]


def python_project(history, tmp_path, length, changes, more=()):
    files = {
        "calc.py": "def half(n):\n    return n / 2\n",
        "words.py": "WORD = 'a'\n",
        "test_calc.py": "from calc import half\ndef test_half():\n    assert half(4) == 2\n",
        "test_words.py": "from words import WORD\ndef test_word():\n    assert WORD == 'a'\n",
        "test_a_slow.py": f"def test_slow():\n    open({str(tmp_path / 'slow')!r}, 'a').write('x')\n",
    }
    return history.line(length, {0: files | dict(more), **changes})


def test_only_the_failing_test_runs_and_the_likely_commit_is_tried_first(history, tmp_path):
    shas = python_project(history, tmp_path, 32, {11: {"calc.py": "def half(n):\n    return n / 0\n"}})
    result = search(history, PYTEST, good=shas[0], confirm=1)
    assert (culprit_of(result), result.tests) == (shas[11], ("test_calc.py::test_half",))
    assert (tmp_path / "slow").read_text() == "xx"  # At the bad end, and at the culprit.
    assert len(runs_in(result, "search")) == 2
    assert any("only the failing test" in note for note in result.notes)


def test_in_a_busy_file_the_commit_on_the_failing_line_is_tried_first(history):
    def source(number):
        return f"n = 1\nassert n == {1 + (number >= 5)}\n" + "# A note.\n" * number

    shas = history.line(32, {number: {"check.py": source(number)} for number in range(33)})
    result = search(history, "python -S check.py", good=shas[0], confirm=1)
    assert (culprit_of(result), len(runs_in(result, "search"))) == (shas[5], 2)


def test_with_a_log_the_whole_suite_runs_only_at_the_culprit(history, tmp_path):
    shas = python_project(history, tmp_path, 4, {3: {"words.py": "WORD = 'b'\n"}})
    log = "FAILED test_words.py::test_word - assert\nFAILED test_calc.py::test_half - oops\n"
    result = search(history, PYTEST, Hints(log=log), good=shas[0], confirm=1)
    assert (culprit_of(result), result.tests) == (shas[3], ("test_words.py::test_word",))
    assert (tmp_path / "slow").read_text() == "x"


def test_an_order_dependent_failure_falls_back_to_the_whole_command(history, tmp_path):
    spoiler = "import words\ndef test_a():\n    words.WORD = 'b'\n"
    victim = "import words\ndef test_word():\n    assert words.WORD == 'a'\n"
    shas = python_project(history, tmp_path, 4, {1: {"test_words.py": victim}, 3: {"test_a.py": spoiler}})
    result = search(history, PYTEST, good=shas[0], confirm=1)
    assert culprit_of(result) == shas[3]
    assert any("whole command" in note for note in result.notes)


def test_a_test_that_fails_at_the_good_end_too_is_left_out(history, tmp_path):
    shas = python_project(
        history, tmp_path, 4, {1: {"words.py": "WORD = 'b'\n"}, 3: {"calc.py": "half = str\n"}}
    )
    result = search(history, PYTEST, good=shas[1], confirm=1)
    assert (culprit_of(result), result.tests, result.more) == (shas[3], ("test_calc.py::test_half",), ())


def test_each_failing_test_gets_its_own_culprit(history, tmp_path):
    shas = python_project(
        history, tmp_path, 8, {2: {"words.py": "WORD = 'b'\n"}, 6: {"calc.py": "half = str\n"}}
    )
    result = search(history, PYTEST, good=shas[0], confirm=1, no_explain=False)
    assert (culprit_of(result), result.tests) == (shas[2], ("test_words.py::test_word",))
    assert [(further.culprit.sha, further.tests) for further in result.more] == [
        (shas[6], ("test_calc.py::test_half",))
    ]
    assert [step.outcome for step in result.more[0].confirmation] == ["pass", "fail"]


def test_jobs_run_at_once_in_separate_trees(history, tmp_path):
    shas = breaking_line(history, 24, 17)
    busy = tmp_path / "busy"
    busy.mkdir()
    command = (
        f"mkdir mine {busy}/$$; sleep 0.3; ls {busy} | wc -l >> {tmp_path}/counts; rmdir {busy}/$$; {OK}"
    )
    assert culprit_of(search(history, command, good=shas[0], jobs=4)) == shas[17]
    assert max(map(int, (tmp_path / "counts").read_text().split())) > 1


def test_a_run_that_no_longer_matters_is_cancelled(history):
    shas = breaking_line(history, 9, 2, {6: {"slow": ""}, 7: {"slow": None}})
    result = search(history, f"! test -e slow || sleep 600; {OK}", good=shas[0], jobs=2)
    assert culprit_of(result) == shas[2]
    assert shas[6] not in [step.sha for step in result.steps]


def test_tests_that_collide_on_a_port_give_the_right_name(history):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
    shas = breaking_line(history, 8, 6)
    serve = f"import socket, time; s = socket.create_server(('127.0.0.1', {port})); time.sleep(0.3)"
    assert (
        culprit_of(
            search(history, f'{sys.executable} -S -c "{serve}" && {OK}', good=shas[0], jobs=4, confirm=2)
        )
        == shas[6]
    )


def test_the_whole_run_at_the_culprit_stops_after_the_hunted_test(history, tmp_path):
    last = f"def test_last():\n    open({str(tmp_path / 'last')!r}, 'a').write('x')\n"
    shas = python_project(history, tmp_path, 3, {1: {"test_z.py": last}, 2: {"words.py": "WORD = 'b'\n"}})
    result = search(
        history, PYTEST, Hints(log="FAILED test_words.py::test_word - assert\n"), good=shas[0], confirm=1
    )
    assert culprit_of(result) == shas[2]
    assert ((tmp_path / "slow").read_text(), (tmp_path / "last").exists()) == (
        "xx",
        False,
    )  # And at its parent.


def test_a_bystander_that_fails_by_chance_at_the_good_end_does_not_end_narrowing(history, tmp_path):
    flaky = f"""def test_flaky():
    with open({str(tmp_path / "calls")!r}, "a") as calls:
        calls.write("x")
        assert calls.tell() > 3
"""
    shas = python_project(history, tmp_path, 4, {3: {"words.py": "WORD = 'b'\n"}}, {"test_flaky.py": flaky})
    result = search(history, PYTEST, good=shas[0], confirm=1)
    assert (culprit_of(result), result.tests) == (shas[3], ("test_words.py::test_word",))
    assert (tmp_path / "slow").read_text() == "xx"
    assert any("flaky" in note and "test_flaky" in note for note in result.notes)


def two_checks(history, changes, first):
    """Two diagnostics, `a.py` while this shell test fails and `b.py` while the state is bad."""
    shas = history.line(4, changes | {0: {"state": "ok\n", "a.py": "", "b.py": "", **changes.get(0, {})}})
    lines = [
        f"{test} || {{ echo '{file}:1:1: {error}'; code=1; }}"
        for file, error, test in (("a.py", "E1 too long", first), ("b.py", "F2 unused name", OK))
    ]
    return shas, f"code=0; {'; '.join(lines)}; exit $code"


def test_a_bystander_that_fails_by_chance_in_the_confirmation_costs_no_shortcut(history, tmp_path):
    installs = tmp_path / "installs"
    once = f"{{ [ $(wc -l < {installs}) -lt 4 ] || ! mkdir {tmp_path}/once; }}"
    shas, command = two_checks(
        history, {2: {"state": "bad\n"}, 4: {"a.py": "x"}}, f"[ ! -s a.py ] && {{ ! {OK} || {once}; }}"
    )
    result = search(history, command, good=shas[0], setup=f"echo >> {installs}", confirm=1)
    assert (culprit_of(result), len(installs.read_text())) == (shas[2], 4)
    assert not any("without any" in note for note in result.notes)


def test_a_failure_that_a_shared_install_misplaced_still_gets_its_culprit(history):
    changes = {0: {"lib": "1\n", "wanted": "1\n"}, 1: {"lib": "2\n", "wanted": "2\n"}}
    shas, command = two_checks(
        history, changes | {3: {"state": "bad\n"}, 4: {"lib": "3\n"}}, "cmp -s wanted made"
    )
    result = search(history, command, good=shas[0], setup="cat lib > made", confirm=1, no_explain=False)
    assert (culprit_of(result), [each.culprit.sha for each in result.more]) == (shas[3], [shas[4]])
