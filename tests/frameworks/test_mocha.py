import json

import pytest

from firstbad.frameworks.mocha import FRAMEWORK
from firstbad.model import Failure, Outcome
from tests.support.judging import Bench, assert_finds_y_past_x, assert_found, assert_reads, search
from tests.support.suites import javascript_test, logged_output, need

SUITE = """
describe("sums:", () => {
  it("is fine", () => {});
  it.skip("is skipped", () => {});
  describe("of two (small)", () => {
    it("adds $1 + 2", () => { console.log("  1) noise:"); require("assert").deepEqual({ a: 1 }, { a: 2 }); });
  });
});
describe("db", () => { beforeEach("opens", () => { throw new Error("no db"); }); it("reads", () => {}); });
it("stands alone", () => { throw new Error("alone"); });
"""
FAILED = {"sums: > of two (small) > adds $1 + 2", 'db > "before each" hook', "stands alone"}
FAILS = "throw new Error('no sums today')"
TOUCH = "require('fs').writeFileSync('ran-other', '')"
OTHER_FAILS = f"describe('other', () => it('fails', () => {{ {TOUCH}; {FAILS} }}));"


def sums(body, how="it", suite="sums ", name='"adds (1 + 2) $& --all"'):
    return {"test/b.js": f'describe("{suite}", () => {{ {how}({name}, function () {{ {body} }}); }});\n'}


@pytest.mark.parametrize(("command", "lists_passes"), [("mocha --color", True), ("mocha -R dot", False)])
def test_real_output(tmp_path, command, lists_passes):
    output = logged_output(tmp_path, {"test/calc.js": SUITE}, command)
    assert_reads(output, FRAMEWORK, FAILED, "sums: > is fine", lists_passes)


def test_a_search_passes_over_another_failure(history):
    assert_finds_y_past_x(history, "mocha --bail '*.test.js'", javascript_test, "y")


def test_a_new_test_has_been_failing_since_it_was_added(history):
    need("mocha")
    changes = {0: javascript_test("x", True), 1: javascript_test("x", False)}
    commits = history.line(4, {**changes, 3: javascript_test("x", True) | javascript_test("y", False)})
    result = search(history, commits, "mocha '*.test.js'")
    assert_found(result, commits[3])
    assert "since it was added" in result["summary"]


def test_behind_npm_and_a_settings_file(history):
    need("npm", "mocha")
    package = json.dumps({"scripts": {"test": "mocha"}, "mocha": {"bail": True, "reporter": "dot"}})
    absent = history.commit({"package.json": package, "test/a.js": OTHER_FAILS})
    passes = history.commit(sums(""))
    skipped = history.commit(sums("this.skip()"))
    broken = history.commit(sums("syntax error"))
    moved = history.commit(sums(FAILS, suite="old"))
    exits = history.commit(sums("process.exit(0)"))
    history.commit({"test/a.js": None, **sums(FAILS)})
    runs = Bench(history, "npm test")
    assert runs.failure == Failure(("sums > adds (1 + 2) $& --all",), "mocha")
    assert (runs.found.files, "no sums today" in runs.found.excerpt) == (("test/b.js",), True)
    states = [runs.state(sha) for sha in (absent, skipped, broken, moved, exits)]
    assert states == ["absent", "skipped", "not_run", "failed", "failed"]
    verdict = runs.at(passes)
    assert (verdict.outcome, verdict.narrowed) == (Outcome.PASS, "only the failing test")
    assert (runs.code, runs.touched("ran-other")) == (0, False)
    verdict = runs.at(passes, narrow=False)
    assert (verdict.outcome, verdict.failed) == (Outcome.PASS, ("other > fails",))
    assert runs.judge(Failure(runs.failure.tests)).runner == "mocha"


@pytest.mark.parametrize(
    ("command", "narrowed"),
    [
        ("mocha --parallel --jobs 2", True),
        ("mocha --node-option no-warnings", True),
        ("NODE_OPTIONS= mocha", False),
    ],
)
def test_in_child_processes_and_beyond_the_hook(history, command, narrowed):
    need("mocha")
    passes = history.commit({"test/a.js": OTHER_FAILS, **sums("")})
    history.commit({"test/a.js": None, **sums(FAILS)})
    verdict = Bench(history, command).at(passes)
    assert (verdict.outcome, bool(verdict.narrowed)) == (Outcome.PASS, narrowed)


def test_a_failing_hook_keeps_its_id_when_a_test_is_added(history):
    need("mocha")
    suite = 'describe("db", () => {{ before(() => {{ {} }}); {} it("reads", () => {{}}); }});'.format
    absent = history.commit({"test/a.js": OTHER_FAILS})
    passes = history.commit({"test/b.js": suite("", "")})
    fails = history.commit({"test/b.js": suite(FAILS, "")})
    history.commit({"test/a.js": None, "test/b.js": suite(FAILS, 'it("is new", () => {});')})
    runs = Bench(history, "mocha")
    assert [runs.state(sha) for sha in (absent, passes, fails)] == ["absent", "passed", "failed"]


def test_a_name_that_another_suite_has_too_and_one_hidden_by_only(history):
    need("mocha")
    suite = 'describe("a", () => {{ {}("works", () => {{}}); }}); describe("b", () => {{ {} }});'.format
    new = f'it("works", () => {{ {FAILS} }});'
    absent = history.commit({"test/a.js": suite("it", "")})
    hidden = history.commit({"test/a.js": suite("it.only", new)})
    history.commit({"test/a.js": suite("it", new)})
    runs = Bench(history, "mocha")
    assert [runs.state(sha) for sha in (absent, hidden)] == ["absent", "not_run"]


def test_a_generated_name_with_no_suite(history):
    need("mocha")
    cases = "for (const n of {}) it('case ' + n, () => require('assert')(n < 2));".format
    absent = history.commit({"test/a.js": cases([1])})
    history.commit({"test/a.js": cases([1, 2])})
    assert Bench(history, "mocha").state(absent) == "absent"
