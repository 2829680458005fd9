from tests.support.linting import assert_names, linted
from tests.support.suites import need


def test_a_syntax_error_hides_the_rest_of_its_file(history):
    need("flake8")
    older = [{"a.py": "import os\ndef f(:\n"}, {"a.py": "import sys\n"}]
    bench, commits = linted(history, "flake8 -j1", {"a.py": "import os\n"}, older)
    assert_names(bench, "flake8", ["a.py: F401 'os' imported but unused"])
    assert [bench.state(sha) for sha in commits[:2]] == ["not_run", "passed"]
