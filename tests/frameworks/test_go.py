import pytest

from firstbad.frameworks.common.ids import Case
from firstbad.frameworks.go import FRAMEWORK
from firstbad.model import Failure, Symptom
from tests.support import suites
from tests.support.judging import Bench, assert_finds_y_past_x, assert_reads
from tests.support.suites import logged_output, need


@pytest.mark.parametrize(
    ("command", "lists_passes"),
    [("go test ./...", False), ("go test -v ./...", True), ("go test -json ./...", True)],
)
def test_real_output(tmp_path, command, lists_passes):
    output = logged_output(tmp_path, suites.GO, command)
    assert_reads(output, FRAMEWORK, suites.GO_FAILED, "example.com/m/calc::TestFine", lists_passes)


def test_ids_come_apart():
    assert FRAMEWORK.split("example.com/m::TestA/b/c") == Case("example.com/m", (), "TestA", "/b/c")


def one_test(test, passes):
    body = "" if passes else "t.Fail()"
    source = f'package m\nimport "testing"\nfunc Test{test.upper()}(t *testing.T) {{ {body} }}\n'
    return {"go.mod": "module example.com/m\ngo 1.20\n", f"{test}_test.go": source}


def test_a_search_passes_over_another_failure(history):
    assert_finds_y_past_x(history, "go test -failfast ./...", one_test, "example.com/m::TestY")


def go_test(package, body, name="TestAdd"):
    source = f'package {package}\nimport "testing"\nfunc {name}(t *testing.T) {{ {body} }}\n'
    return {f"{package}/x_test.go": source}


def test_go_behind_make(history):
    need("go", "make")
    sub = 't.Run("one", func(t *testing.T) {{}}); t.Run("a b", func(t *testing.T) {{ {} }})'.format
    project = {"go.mod": "module example.com/m\ngo 1.20\n", "Makefile": "test:\n\tGOFLAGS= go test ./...\n"}
    absent = history.commit(project | go_test("other", "t.Fail()"))
    no_subtest = history.commit(go_test("calc", 't.Run("one", func(t *testing.T) {})'))
    passes = history.commit(go_test("calc", sub("")))
    skipped = history.commit(go_test("calc", sub("t.Skip()")))
    broken = history.commit(go_test("calc", "missing()"))
    moved = history.commit({"calc/x_test.go": None} | go_test("old", sub("t.Fail()")))
    history.commit({"old/x_test.go": None} | go_test("calc", sub('t.Error("boom")')) | go_test("other", ""))
    runs = Bench(history, "make test")
    assert runs.failure == Failure(("example.com/m/calc::TestAdd/a_b",), "go")
    assert runs.found.files == ("calc/x_test.go",)
    states = [runs.state(sha) for sha in (absent, no_subtest, skipped, broken, moved, passes)]
    assert states == ["absent", "absent", "skipped", "not_run", "failed", "passed"]
    assert "example.com/m/other" not in runs.output
    assert runs.state(passes, narrow=False) == "passed"


def test_go_never_replays_a_cached_pass(history):
    need("go")
    history.commit({"go.mod": "module example.com/m\ngo 1.20\n"} | go_test("calc", ""))
    runs = Bench(history, "go test ./... && go test ./...")
    assert runs.output.count("ok ") == 2
    assert "(cached)" not in runs.output


def test_a_timeout_and_a_failing_main_are_named(history):
    need("go")

    def files(wait, code):
        return {
            "slow/x_test.go": 'package slow\nimport ("testing"; "time")\n'
            f"func TestWaits(t *testing.T) {{ time.Sleep({wait} * time.Second) }}\n",
            "calc/x_test.go": 'package calc\nimport ("testing"; "os")\nfunc TestAdd(t *testing.T) {}\n'
            f"func TestMain(m *testing.M) {{ m.Run(); os.Exit({code}) }}\n",
        }

    passes = history.commit({"go.mod": "module example.com/m\ngo 1.20\n"} | files(0, 0))
    history.commit(files(60, 1))
    runs = Bench(history, "go test -timeout 1s ./...")
    assert runs.found.symptoms == {
        "example.com/m/calc": Symptom(phase="teardown"),
        "example.com/m/slow::TestWaits": Symptom("timeout"),
    }
    assert set(runs.at(passes).tests.values()) == {"passed"}
