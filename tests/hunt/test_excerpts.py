from firstbad.frameworks.common import excerpt
from tests.support.searching import breaking_line, search

PIP = "for n in 1 2 3 4 5 6 7 8 9 10 11 12 13; do echo Collecting p$n; done"


def test_the_excerpt_is_what_a_passing_run_does_not_print(history):
    other = "for n in 1 2 3 4 5 6 7 8 9 10 11 12 13; do echo expected error $n was handled; done"
    command = f"{PIP}; {other}; echo ok | diff - state; code=$?; {other}; exit $code"
    result = search(history, command, good=breaking_line(history, 1, 1)[0], confirm=1)
    assert result.failure == "1c1\n< ok\n---\n> bad"
    assert "the check" not in result.summary


def test_an_end_that_cannot_be_tested_shows_its_own_error(history):
    setup = f"{PIP}; grep -q bad state || {{ echo ERROR: no wheel for p7; {PIP}; exit 1; }}"
    result = search(history, "echo error: today; exit 1", good=breaking_line(history, 1, 1)[0], setup=setup)
    assert (result.status, result.failure) == ("unsupported", "ERROR: no wheel for p7")


def test_the_line_that_differs_is_kept_from_a_long_comparison():
    same, long = [f"E     row {number}" for number in range(40)], "x" * 300
    detail = ["E   AssertionError: texts differ", *same, f"E   - {long}old", f"E   + {long}new", *same]
    lines = excerpt.of_test("t", detail, list).split("\n")
    assert (len(lines), lines[1], lines[-2][-4:], lines[-1][-4:]) == (12, detail[0], "xold", "xnew")


def test_a_traceback_outlives_the_output_after_it():
    output = ["Traceback (most recent call last):", '  File "a.py", line 1', "KeyError: 'k'"]
    assert "KeyError: 'k'" in excerpt.of_output([*output, *(f"cleaning up {n}" for n in range(30))])


def test_a_good_end_that_fails_in_another_way_shows_its_own_error(history):
    good = history.commit({"check.py": "import nope\n"})
    history.commit({"check.py": "assert 0\n"})
    result = search(history, "python -S check.py", good=good, confirm=1)
    assert result.status == "good_fails"
    assert "in another way" in result.summary
    assert "No module named 'nope'" in result.failure


def test_a_missing_install_at_both_ends_asks_for_setup_first(history):
    good = history.line(1, {})[0]
    steps = [
        search(history, command, good=good).next_steps[0]
        for command in ("echo 'Error: Cannot find module pad'; exit 1", "false")
    ]
    assert ["--setup" in step for step in steps] == [True, False]


def test_the_frames_of_node_itself_are_left_out():
    own = ["TypeError: no", "    at serialize (index.js:107:11)"]
    inner = [
        "    at Module.load (node:internal/modules/cjs/loader:1266:32)",
        "    at node:internal/main/run:28:49",
    ]
    assert excerpt.of_output([*own, *inner]).split("\n") == own
