"""The break that is named is today's."""

import pytest

from tests.support.modules import module, named, unittests

SUITE = {**unittests(test_a="self.assertEqual(m.A, 1)"), **module("A = 1")}


def test_an_older_failure_of_another_kind_was_mended(history):
    changes = {
        0: SUITE,
        3: module("B = 1"),
        10: module("B = 1", "A = 1"),
        13: module("B = 1", "A = 1", "A += 1"),
    }
    assert named(history, history.line(14, changes))[1] == 13


def test_a_mend_elsewhere_shows_where_the_message_changes(history):
    suite = {
        **unittests(test_a="self.assertEqual(m.A, eval(open('want').read()))"),
        **module("A = 1"),
        "want": "1",
    }
    shas = history.line(16, {0: suite, 3: module("A = 2"), 10: {"want": "2"}, 11: {"want": "3"}})
    assert named(history, shas)[1] == 11


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("python -m unittest", {}),
        ("grep -qx 'A = 1' m.py", {"flaky": True}),
        ("grep -qx 'A = 1' m.py && echo ms=1 || echo ms=2", {"metric": r"ms=(\d)"}),
    ],
)
def test_a_break_that_was_reverted_and_landed_again(history, command, options):
    shas = history.line(16, {0: SUITE, 3: module("A = 2"), 10: module("A = 1"), 11: module("A = 2")})
    result, culprit = named(history, shas, command, **options)
    assert culprit == 11
    assert any(f"{shas[3][:8]} was mended by {shas[10][:8]}" in note for note in result.notes)


def test_a_commit_that_only_says_that_it_reverts_is_tested(history):
    shas = history.line(9, {0: {"check": "! test -e on || test -e off"}, 3: {"on": "1"}})
    shas.append(history.commit({"off": "1"}, f"Turn it off\n\nThis reverts commit {shas[3]}."))
    shas += history.line(5, {0: {"off": None}})
    assert named(history, shas, "sh check")[1] == 11


def test_a_test_that_stays_red_is_traced_to_its_first_break_and_both_errors_are_given(history):
    shas = history.line(8, {0: SUITE, 2: module("B = 1"), 6: module("A = 5")})
    result, culprit = named(history, shas)
    (note,) = [note for note in result.notes if "Today's error" in note]
    assert culprit == 2
    assert all(words in note for words in ("AttributeError", "5 != 1", f"begins at {shas[6][:8]}"))


def test_the_two_errors_of_a_command_are_those_that_differ(history):
    today = "echo 'error: key is lost'; exit 1"
    first = f"echo 'error: hat is lost'; {today}"
    shas = history.line(4, {0: {"check": "true"}, 1: {"check": first}, 3: {"check": today}})
    result, _ = named(history, shas, "sh check")
    (note,) = [note for note in result.notes if "Today's error" in note]
    assert "hat is lost" in note
    assert "key is lost" in note


def test_a_good_end_with_an_older_failure_of_the_same_test(history):
    shas = history.line(8, {0: {**SUITE, **module("B = 1")}, 3: module("A = 1"), 6: module("A = 5")})
    assert named(history, shas)[1] == 6


def test_a_test_that_was_skipped_for_a_while(history):
    skipped = unittests(test_a="self.skipTest('later'); self.assertEqual(m.A, 1)")
    shas = history.line(
        12, {0: {**SUITE, **module("A = 2"), **skipped}, 9: unittests(test_a="self.assertEqual(m.A, 1)")}
    )
    result, culprit = named(history, shas)
    assert (culprit, "stopped skipping" in result.summary) == (9, True)


@pytest.mark.parametrize(
    "errors", [("FAIL: login", "FAIL: the export is empty"), ("error: no 'foo'", "error: no 'bar'")]
)
def test_an_older_error_that_overlapped_with_todays_and_was_mended(history, errors):
    old, new = (f'echo "{error}"; ' for error in errors)
    scripts = {0: "true", 2: f"{old}false", 5: f"{old}{new}false", 7: f"{new}false"}
    assert (
        named(history, history.line(8, {at: {"check": text} for at, text in scripts.items()}), "sh check")[1]
        == 5
    )
