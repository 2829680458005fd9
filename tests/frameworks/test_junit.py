import os
import shutil
from pathlib import Path

import pytest
from packaging.version import Version

from firstbad.errors import Untestable
from firstbad.frameworks import junit, read_failure
from firstbad.frameworks.common.ids import Case
from firstbad.frameworks.common.results import Results
from firstbad.frameworks.junit import FRAMEWORK
from firstbad.model import Failure, Outcome
from tests.support import suites
from tests.support.judging import Bench, assert_finds_y_past_x
from tests.support.suites import function_test, need

SAMPLE = """<?xml version="1.0" encoding="{}"?>
<testsuites><testsuite name="suite">
  <testcase classname="x.CaféTest" name="adds"><failure message="no">expected 3</failure></testcase>
  <testcase classname="x.CaféTest" name="retried"><flakyFailure/></testcase>
  <testcase name="later"><skipped/></testcase>
</testsuite></testsuites>
"""


def states(data):
    report = Results()
    junit.read_xml("out.xml", data, report)
    return {test: state.value for test, state in report.states.items()}


@pytest.mark.parametrize(
    ("files", "command", "expected"),
    [
        (
            suites.PYTEST,
            "pytest --junitxml=out.xml",
            {
                "tests.test_calc::test_fine": "passed",
                "tests.test_calc::test_setup": "failed",
                "tests.test_calc::test_skipped": "skipped",
                "tests.test_calc.TestWords::test_word[a - b]": "failed",
            },
        ),
        (
            suites.VITEST,
            "vitest run --reporter=junit --outputFile=out.xml",
            {"src/calc.test.js::stands alone": "failed", "src/calc.test.js::sums > is skipped": "not_run"},
        ),
        (
            suites.NODE,
            "node --test --test-reporter=junit >out.xml",
            {"test::stands alone": "failed", "test::is fine": "passed"},
        ),
    ],
    ids=["pytest", "vitest", "node"],
)
def test_real_files(tmp_path, files, command, expected):
    suites.need(command.split()[0])
    suites.output_of(command, suites.write(tmp_path, files))
    assert expected.items() <= states((tmp_path / "out.xml").read_bytes()).items()


@pytest.mark.parametrize(
    "data",
    [
        SAMPLE.format("UTF-8").encode(),
        SAMPLE.format("UTF-8").replace("\n", "\r\n").encode("utf-8-sig"),
        SAMPLE.format("UTF-8").encode("utf-16"),
        SAMPLE.format("ISO-8859-1").encode("latin-1"),
        ("\n" + SAMPLE.format("UTF-8").replace("expected", "\x1b[31mexpected")).encode(),
    ],
    ids=["clean", "BOM and CRLF", "UTF-16", "Latin-1", "blank line and colour"],
)
def test_a_file_reads_the_same_however_it_was_saved(data):
    expected = {"x.CaféTest::adds": "failed", "x.CaféTest::retried": "passed", "suite::later": "skipped"}
    assert states(data) == expected


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        (b"<testsuite><testcase", "is not usable XML"),
        (b'<!DOCTYPE a [<!ENTITY b "c">]><testsuite>&b;</testsuite>', "EntitiesForbidden"),
        (b"<testsuite>" * 200, "nests more than 100"),
        (b'<?xml version="1.0" encoding="hex"?><testsuite/>', "encoding, hex, is unknown"),
        (b" " * (junit.MAX_BYTES + 1), "over the limit of 20 MiB"),
    ],
    ids=["cut short", "entities", "deep", "encoding", "large"],
)
def test_an_unusable_file_is_refused_with_the_cause(data, problem):
    with pytest.raises(Untestable, match=problem):
        states(data)


@pytest.mark.parametrize(
    ("case", "test"),
    [
        ('classname="x.CalcTest" name="initializationError"><error/>', "x.CalcTest"),
        ('classname="x.CalcTest" name="x.CalcTest"><error/>', "x.CalcTest"),
        ('classname="" name="tests.test_a"><error message="collection failure"/>', "tests.test_a"),
        ('classname="test_a" name="test_a"><failure/>', "test_a::test_a"),
    ],
)
def test_only_a_class_or_module_that_did_not_load_is_an_id_by_itself(case, test):
    assert states(f"<testsuite><testcase {case}</testcase></testsuite>".encode()) == {test: "failed"}


def test_ids_come_apart():
    assert FRAMEWORK.split("x.FooTest::bar(int)[1]") == Case("x.FooTest", (), "bar", "(int)[1]")


def test_a_search_passes_over_another_failure(history):
    assert_finds_y_past_x(
        history,
        "python -I -m pytest --junitxml=out.xml -rN --tb=no >/dev/null; exit $?",
        function_test,
        "test_y::test_y",
    )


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


@pytest.mark.slow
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


def test_forbidden_characters_are_dropped_and_a_passing_retry_counts():
    fails = "<testcase name='{}'><failure>&#27;[31mno&#x0;&#xD800;&#99999999;</failure></testcase>".format
    passes = "<testcase name='{}'/>".format
    cases = (
        fails("r&#233;")
        + fails("r&#233;")
        + passes("r&#233;")
        + passes("twice")
        + fails("twice")
        + passes("twice")
    )
    assert states(f"<testsuite name='s'>{cases}</testsuite>".encode()) == {
        "s::ré": "passed",
        "s::twice": "failed",
    }


def test_a_file_that_cannot_be_read_is_named_before_any_test_is(history):
    history.commit({"README": ""})
    (unread,) = Bench(history, "echo '<testsuite><oops' >out.xml; false").found.unread
    assert "out.xml" in unread
