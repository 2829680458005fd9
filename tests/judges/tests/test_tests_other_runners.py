"""The judge against real Jest, Vitest, node:test, Go and Cargo runs, and JUnit files."""

import json
import os
import shutil
from pathlib import Path

import pytest
from packaging.version import Version

from firstbad.frameworks import junit, read_failure
from firstbad.model import Failure, Outcome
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
    assert [runs.state(sha) for sha in (absent, skipped, moved)] == ["absent", "not_run", "failed"]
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
    assert states == ["absent", "absent", "not_run", "not_run", "failed", "passed"]
    assert "example.com/m/other" not in runs.output
    assert runs.state(passes, narrow=False) == "passed"


def test_go_never_replays_a_cached_pass(history):
    need("go")
    history.commit({"go.mod": "module example.com/m\ngo 1.20\n"} | go_test("calc", ""))
    runs = Bench(history, "go test ./... && go test ./...")
    assert runs.output.count("ok ") == 2
    assert "(cached)" not in runs.output


def test_cargo(history):
    need("cargo")

    def crate(test, module="tests", other="panic!()"):
        source = f"#[cfg(test)] mod {module} {{ {test} }}\n#[test] fn other() {{ {other} }}\n"
        return {"src/lib.rs": source}

    manifest = '[package]\nname = "calc"\nversion = "0.1.0"\n[lib]\ndoctest = false\n'
    absent = history.commit({"Cargo.toml": manifest} | crate(""))
    passes = history.commit(crate("#[test] fn adds() {}"))
    ignored = history.commit(crate("#[test] #[ignore] fn adds() {}"))
    broken = history.commit(crate("#[test] fn adds() { missing() }"))
    moved = history.commit(crate("#[test] fn adds() { panic!() }", "old"))
    history.commit(crate('#[test] fn adds() { panic!("boom") }', other=""))
    runs = Bench(history, "cargo test --offline -- --test-threads 1")
    assert runs.failure == Failure(("calc tests::adds",), "cargo")
    assert runs.found.files == ("src/lib.rs",)
    states = [runs.state(sha) for sha in (absent, ignored, broken, moved, passes)]
    assert (states, runs.code) == (["absent", "not_run", "not_run", "failed", "passed"], 0)
    runs.command, runs.failure = "cargo test -q --offline", Failure(("tests::adds",), "cargo")
    assert [runs.state(sha, narrow=False) for sha in (passes, runs.bad)] == ["passed", "failed"]


SILENT = "python -m py''test --junitxml=out/deep/report.xml >/dev/null"


def test_junit_files_are_read_when_the_output_names_no_tests(history):
    stale = '<testsuite><testcase classname="test_b" name="test_it"/></testsuite>'
    absent = history.commit({"sample.xml": stale, "test_a.py": "def test_first(): assert False\n"})
    passes = history.commit({"test_b.py": "def test_it(): pass\n"})
    broken = history.commit({"test_b.py": "import gone\ndef test_it(): pass\n"})
    history.commit({"test_a.py": None, "test_b.py": "def test_it(): assert 1 + 1 == 3\n"})
    runs = Bench(history, SILENT)
    assert runs.failure == Failure(("test_b::test_it",), "junit")
    assert "1 + 1" in runs.found.excerpt
    assert [runs.state(sha) for sha in (absent, passes, broken)] == ["absent", "passed", "not_run"]


def test_an_oversized_result_file_is_refused_by_name(history, monkeypatch):
    monkeypatch.setattr(junit, "MAX_BYTES", 1 << 20)
    writer = "open('big.xml', 'w').write('<testsuite>' + '<testcase name=\"x\"/>' * 99_999 + '</testsuite>')"
    sha = history.commit({"write.py": writer, "Foo.java": "void bar() {}"})
    verdict = Bench(history, "python write.py", Failure(("Foo::bar",), "junit")).at(sha)
    assert verdict.outcome is Outcome.SKIP
    assert verdict.reason == "big.xml is over the limit of 1 MiB for a result file"


DEBIAN_MAVEN = Path("/usr/share/maven-repo")
PLUGINS = ("maven-surefire-plugin", "maven-compiler-plugin", "maven-resources-plugin")


def pom():
    """For the plugins that Debian packages, so that Maven can work offline."""
    folders = [DEBIAN_MAVEN / "org/apache/maven/plugins" / plugin for plugin in PLUGINS]
    if not all(folder.is_dir() for folder in (*folders, DEBIAN_MAVEN / "junit/junit/4.x")):
        pytest.skip("Debian's junit4 and Maven plugins are not installed")
    newest = [
        max((one.name for one in folder.iterdir() if one.name[0].isdigit()), key=Version)
        for folder in folders
    ]
    plugins = "".join(
        map("<plugin><artifactId>{}</artifactId><version>{}</version></plugin>".format, PLUGINS, newest)
    )
    return f"""<project><modelVersion>4.0.0</modelVersion>
<groupId>x</groupId><artifactId>m</artifactId><version>1</version>
<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency>
</dependencies><build><plugins>{plugins}</plugins></build></project>"""


def test_maven(history, tmp_path):
    need("mvn", "javac")

    def project(adds, other):
        tests = f"@Test public void adds() {{ Calc.add(); }} @Test public void other() {{ assert {other}; }}"
        return {
            "src/main/java/x/Calc.java": f"package x; class Calc {{ static void add() {{ assert {adds}; }} }}",
            "src/test/java/x/CalcTest.java": f"package x; import org.junit.*; public class CalcTest {{ {tests} }}",
        }

    passes = history.commit({"pom.xml": pom(), **project("true", "false")})
    history.commit(project("false", "true"))
    shutil.copytree(DEBIAN_MAVEN, tmp_path / "m2", copy_function=os.symlink)
    runs = Bench(
        history,
        f"mvn -o -B -DtrimStackTrace=false -Dmaven.repo.local='{tmp_path}/m2' test",
        MAVEN_OPTS="-XX:TieredStopAtLevel=1",
    )
    assert runs.failure == read_failure(runs.output) == Failure(("x.CalcTest::adds",), "junit")
    assert runs.found.files == ("src/main/java/x/Calc.java", "src/test/java/x/CalcTest.java")
    verdict = runs.at(passes)
    assert (verdict.outcome, verdict.failed, verdict.narrowed) == (Outcome.PASS, (), "only the failing test")


def test_jest_that_the_hook_does_not_reach_passes_only_a_file_with_no_skips(history):
    need("jest")
    skips = 'it.skip("adds", () => {}); it("more", () => {});'
    passes = history.commit(
        {"package.json": PACKAGE, "a.test.js": skips, "b.test.js": 'it("adds", () => {});'}
    )
    runs = Bench(history, "NODE_OPTIONS= jest -i", Failure(("a.test.js::adds", "b.test.js::adds"), "jest"))
    assert [state.value for state in runs.at(passes).tests.values()] == ["not_run", "passed"]
