import pytest

from firstbad.frameworks import read_failure
from tests.support.linting import assert_names, linted
from tests.support.suites import need

CONFIG = {"eslint.config.mjs": 'export default [{rules: {"no-undef": "error", "no-empty": "warn"}}]'}
UNDEFINED = "src/a.js: no-undef 'b' is not defined"


def test_warnings_count_only_where_they_fail_the_run(history):
    need("eslint")
    older = [CONFIG | {"src/a.js": "if (1) {}\n"}]
    bench, commits = linted(history, "eslint --max-warnings 0", {"src/a.js": "if (b) {}\n"}, older)
    assert_names(bench, "eslint", [UNDEFINED])
    before = bench.at(commits[0])
    assert (before.outcome, before.failed) == ("pass", ("src/a.js: no-empty Empty block statement",))


@pytest.mark.parametrize(
    "log",
    [
        "src/a.js: line 1, col 5, Error - 'b' is not defined. (no-undef)",
        "src/a.js:1:5: 'b' is not defined. [Error/no-undef]",
        "web:lint: ./src/a.js\nweb:lint: 1:5  Error: 'b' is not defined.  no-undef",
        "D:\\a\\app\\app\\src\\a.js\n##[warning]  1:1  warning  Odd  odd\n"
        "##[error]  1:5  error  'b' is not defined  no-undef",
    ],
)
def test_other_formats(log):
    assert read_failure(log).tests == (UNDEFINED,)
