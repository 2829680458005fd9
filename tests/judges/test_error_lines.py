import subprocess
import sys

import pytest

from firstbad.judges import error_lines


def of(output):
    return error_lines.of_output(output.split("\n"))


@pytest.mark.parametrize(
    ("output", "lines"),
    [
        ("", ()),
        ("cc -Werror t.c\n./t\nFAIL: adds\nmake: *** [Makefile:2: test] Error 1\n", ("FAIL: adds",)),
        ("> app@1.0.0 test\nthe sum is off\nnpm error code 1\nnpm error command failed", ("the sum is off",)),
        (
            "Collecting errors\ntoo slow\n[notice] A new pip\nProcess completed with exit code 1.",
            ("too slow",),
        ),
        ("error handling ... ok\n0 failed\nreading errors.txt\nwarning: cannot cache\ndone", ("done",)),
        ("--- want.txt\t2026-01-01\n+++ got.txt\n@@ -1 +1 @@\n-no error\n+an error\n", ("--- want.txt",)),
    ],
)
def test_only_what_went_wrong_is_kept(output, lines):
    assert of(output) == lines


def test_a_traceback_is_known_by_its_outermost_statement(tmp_path):
    def failure(body, call="f"):
        source = f"def {call}(): {body}\ndef main():\n    assert {call}() == 1\nmain()\n"
        (tmp_path / "check.py").write_text(source)
        done = subprocess.run([sys.executable, "check.py"], cwd=tmp_path, capture_output=True, check=False)
        return of(done.stderr.decode().replace("\r", ""))

    today = failure("return 2")
    assert (len(today), today[-1]) == (2, "AssertionError")
    assert error_lines.alike(today, failure("return None.value"))
    assert not error_lines.alike(today, failure("return 2", call="g"))


MANY = [f"error: {name} is off" for name in "abcdefghijklmnopqrst"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("", "make: *** [test] Error 1"),
        ("error: expected 4, got 5", "error: expected 4, got None"),
        ("bad name 'x'", "bad name 'y z'"),
        ("error: the cache was not written to the disk", "error: the cache was not written to disk"),
        ("1c1\n< a\n---\n> b", "3,4d2\n< failed\n< d"),
        ("too slow\n 40%|##  |", "too slow\n 90%|####|"),
        ("FAIL: adds", "FAIL: subtracts\nFAIL: adds"),
        ("\n".join(MANY), "\n".join(MANY[::-1])),
    ],
)
def test_one_check_with_a_changed_message(one, other):
    assert error_lines.alike(of(one), of(other))
    assert error_lines.alike(of(other), of(one))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("", "error: it broke"),
        ("lint error A", "lint error B"),
        ("FAIL: adds\n1 check failed", "FAIL: subtracts\n1 check failed"),
        ("error: there is a tab in a.txt", "error: there is a tab in b.txt"),
        ("--- a.txt\n+++ -\n-x", "--- b.txt\n+++ -\n-x"),
    ],
)
def test_two_checks(one, other):
    assert not error_lines.alike(of(one), of(other))
