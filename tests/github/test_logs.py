from firstbad.github import logs
from firstbad.github.logs import failed_step_output
from firstbad.github.types import timestamp

EXITED = "##[error]Process completed with exit code 1."


def stamped(second, *lines):
    return "\ufeff" + "".join(f"2026-01-01T00:00:{second}.1234567Z {line}\r\n" for line in lines)


def step(second, script, *output):
    echo = [f"##[group]Run {script}", f"\x1b[36;1m{script}\x1b[0m", "shell: /usr/bin/bash -e {0}"]
    return stamped(second, *echo, "##[endgroup]", *output)


def at(second):
    return timestamp(f"2026-01-01T00:00:{second}Z")


def test_a_log_is_cut_to_the_failed_steps_own_output():
    log = step(10, "may-fail") + stamped(20, "allowed", EXITED)
    log += step(20, "pytest", "##[group]inner", "FAILED a", "##[endgroup]", EXITED)
    log += step(20, "upload", "later", EXITED)

    assert failed_step_output(log, at(20), at(20)) == "inner\nFAILED a"
    assert failed_step_output(step(10, "pytest", "FAILED a", EXITED)) == "FAILED a"
    assert failed_step_output("plain\ntext") == "plain\ntext"


def test_groups_that_the_step_printed_are_its_output():
    printed = ["before", "##[group]Run unit", "FAILED a", "##[endgroup]", "##[group]Run docs", "##[endgroup]"]

    assert failed_step_output(step(10, "make", *printed, EXITED)) == "before\nRun unit\nFAILED a\nRun docs"


def test_an_action_fails_with_no_line_about_its_exit_code():
    log = step(10, "make", "##[error]only an annotation")
    log += stamped(
        20, "##[group]Run some/lint@v1", "with:", "  a: b", "##[endgroup]", "x.py:1", "##[error]Bad"
    )
    log += stamped(30, "Post job cleanup.", "cleaning")

    assert failed_step_output(log) == failed_step_output(log, at(20), at(20)) == "x.py:1\nBad"


def test_a_long_log_keeps_whole_lines_of_its_head_and_tail(monkeypatch):
    monkeypatch.setattr(logs, "HEAD_BYTES", 10)
    monkeypatch.setattr(logs, "KEPT_BYTES", 14)

    assert logs.head_and_tail([b"version\nmid", b"dle\n" * 9, b"dle\nfai", b"led\n"]) == b"version\nfailed\n"
    assert logs.head_and_tail([b"version\nmid", b"dle\n"]) == b"version\nmiddle\n"


def test_a_script_may_print_what_looks_like_the_start_of_an_action():
    header = ["##[group]Run make test", "make test", "shell: /usr/bin/bash -e {0}", "##[endgroup]"]
    printed = ["FAILED early", "##[group]Run ./silent.sh", "##[endgroup]", "late"]

    by_script, by_action = (
        failed_step_output("\n".join([*header, *printed, f"##[error]{error}"]))
        for error in ("Process completed with exit code 2.", "An action's own error.")
    )

    assert (by_script.split("\n")[0], by_action.split("\n")[0]) == ("FAILED early", "late")
