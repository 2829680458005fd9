"""What the JavaScript runners share, against real Jest, Vitest and node:test runs."""

import json

import pytest

from firstbad.frameworks import read_failure, read_symptoms
from firstbad.model import Failure, Outcome, Symptom
from tests.support import suites
from tests.support.judging import Bench
from tests.support.suites import PACKAGE, need

NAME = "adds (1 + 2) $& --all"
JAVASCRIPT = {
    "jest": (
        "jest --bail --coverage",
        "",
        {"jest": {"transform": {}, "coverageThreshold": {"global": {"lines": 101}}}},
    ),
    "vitest": ("vitest run --bail 1 --globals", "", {}),
    "node:test": ("node --test", 'const { describe, it } = require("node:test");', {}),
}


@pytest.mark.slow
@pytest.mark.parametrize("runner", JAVASCRIPT)
def test_javascript_behind_npm(history, runner):
    script, imports, settings = JAVASCRIPT[runner]
    need("npm", script.split()[0])

    def suite(body, how="it"):
        return f'{imports}\ndescribe("sums ", () => {{ {how}("{NAME} ", () => {{ {body} }}); }});\n'

    fails = "throw new Error('no sums today')"
    other = suite(f"process.getBuiltinModule('fs').writeFileSync('ran-other', ''); {fails}")
    package = json.dumps({"scripts": {"test": script}, **settings})
    absent = history.commit({"package.json": package, "a.test.js": other})
    passes = history.commit({"src/b.test.js": suite("")})
    skipped = history.commit({"src/b.test.js": suite("", "it.skip")})
    moved = history.commit({"src/b.test.js": None, "old.test.js": suite(fails)})
    history.commit({"old.test.js": None, "src/b.test.js": suite(fails), "a.test.js": suite("")})
    runs = Bench(history, "npm test")
    assert runs.failure == Failure((f"src/b.test.js::sums > {NAME}",), runner)
    assert runs.found.files == ("src/b.test.js",)
    assert "no sums today" in runs.found.excerpt
    assert [symptom.message for symptom in runs.found.symptoms.values()] == ["no sums today"]
    assert [runs.state(sha) for sha in (absent, skipped, moved)] == ["absent", "skipped", "failed"]
    verdict = runs.at(passes)
    assert (verdict.outcome, runs.code, runs.touched("ran-other")) == (Outcome.PASS, 0, False)
    assert verdict.narrowed
    verdict = runs.at(passes, narrow=False)
    assert (verdict.outcome, verdict.failed) == (Outcome.PASS, (f"a.test.js::sums > {NAME}",))
    assert runs.judge(Failure(runs.failure.tests)).runner == runner


@pytest.mark.parametrize("runner", JAVASCRIPT)
def test_a_script_that_does_not_load(history, runner):
    script, imports, _ = JAVASCRIPT[runner]
    need(script.split()[0])
    test = f'{imports}\nit("adds", () => {{}});\n'
    loads = history.commit({"package.json": PACKAGE, "a.test.js": test, "b.test.js": test})
    history.commit({"b.test.js": f"throw new Error('boom');\n{test}"})
    runs = Bench(history, script, Failure(("b.test.js",), runner))
    assert runs.state(loads) == "passed"
    runs.failure = Failure(("b.test.js", "b.test.js::adds"), runner)
    assert [state.value for state in runs.at(runs.bad, False).tests.values()] == ["failed", "not_run"]


def test_a_project_name_before_the_path_is_not_part_of_the_id(tmp_path):
    package = '{"jest": {"displayName": "@scope/web", "transform": {}}}'
    config = (
        "export default { test: { globals: true, projects: [{ extends: true, test: { name: 'web' } }] } };"
    )
    files = {**suites.VITEST, "vitest.config.mjs": config, "package.json": package}
    for command in ("NO_COLOR=1 vitest run", "FORCE_COLOR=1 vitest run", "jest -i --colors"):
        assert (
            set(read_failure(suites.logged_output(tmp_path, files, command)).tests)
            == suites.JAVASCRIPT_FAILED
        ), command


@pytest.mark.parametrize("runner", JAVASCRIPT)
def test_hooks_that_throw_and_titles_that_are_new_in_every_run(history, runner):
    script, imports, _ = JAVASCRIPT[runner]
    need(script.split()[0])
    before, after = ("before", "after") if imports else ("beforeAll", "afterAll")

    def files(body):
        head = imports.replace("it }", "it, before, after }")
        suite = 'describe("{}", () => {{ {}(() => {{ {} }}); it("adds", () => {{}}); }});\n'
        return {
            "a.test.js": head + suite.format("early", before, body),
            "b.test.js": head + suite.format("late", after, body),
            "c.test.js": head + f"it(`gets ${{crypto.randomUUID()}}`, () => {{ {body} }});\n",
        }

    passes = history.commit({"package.json": PACKAGE} | files(""))
    history.commit(files("throw new TypeError('no database')"))
    runs = Bench(history, script.replace("--bail --coverage", "-i"))
    assert len(runs.failure.tests) == 3
    again = runs.at(runs.bad)
    assert set(again.tests.values()) == {"failed"}
    assert again.symptoms.items() >= runs.found.symptoms.items()
    assert {one.kind for one in again.symptoms.values()} <= {"TypeError", ""}
    assert "no database" in again.symptoms[runs.failure.tests[-1]].message
    assert set(runs.at(passes).tests.values()) == {"passed"}


def test_the_github_actions_reporter_of_jest(tmp_path):
    files = {
        "package.json": PACKAGE,
        "a.test.js": 'describe("sums", () => { it("adds", () => expect(3).toBe(2)); });',
    }
    output = suites.logged_output(tmp_path, files, "GITHUB_ACTIONS=true jest --reporters=github-actions")
    message = "expect(received).toBe(expected) // Object.is equality\nExpected: 2\nReceived: 3"
    annotations, heading, rest = output.partition("::group::")
    for log in (output, annotations, heading + rest):
        assert read_symptoms(log) == {"a.test.js::sums > adds": Symptom("AssertionError", "", message)}
