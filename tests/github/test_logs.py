from firstbad.github.logs import failed_step_output
from firstbad.github.types import timestamp


def step(second, script, *output):
    lines = [
        f"##[group]Run {script}",
        script,
        "##[endgroup]",
        *output,
        "##[error]Process completed with exit code 1.",
    ]
    return "\ufeff" + "".join(f"2026-01-01T00:00:{second}.1234567Z {line}\r\n" for line in lines)


def test_a_log_is_cut_to_the_failed_steps_own_output():
    log = step(10, "may-fail", "allowed") + step(20, "pytest", "##[group]inner", "FAILED a", "##[endgroup]")
    log += step(30, "upload", "later")
    when = timestamp("2026-01-01T00:00:20Z")

    assert failed_step_output(log, when, when) == "inner\nFAILED a"
    assert failed_step_output(step(10, "pytest", "FAILED a")) == "FAILED a"
    assert failed_step_output("plain\ntext") == "plain\ntext"
