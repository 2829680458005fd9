import pytest

from firstbad.frameworks import junit
from firstbad.frameworks.report import Report
from tests.support import suites

SAMPLE = """<?xml version="1.0" encoding="{}"?>
<testsuites><testsuite name="suite">
  <testcase classname="x.CaféTest" name="adds"><failure message="no">expected 3</failure></testcase>
  <testcase classname="x.CaféTest" name="retried"><flakyFailure/></testcase>
  <testcase name="later"><skipped/></testcase>
</testsuite></testsuites>
"""


def states(data):
    report = Report("junit")
    junit.read_xml(data, report)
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
                "tests.test_calc::test_skipped": "not_run",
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
    expected = {"x.CaféTest::adds": "failed", "x.CaféTest::retried": "passed", "suite::later": "not_run"}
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
    with pytest.raises(ValueError, match=problem):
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
