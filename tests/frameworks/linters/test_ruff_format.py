from firstbad.frameworks import read_failure
from tests.support.linting import assert_names, linted


def test_a_file_is_not_known_to_be_formatted_when_the_check_before_it_fails(history):
    older = [{"a.py": "x  = y\n", "b.py": ""}, {"a.py": "x = 1\n", "b.py": "y  = 1\n"}]
    command = "ruff check --select F && ruff format --check"
    bench, commits = linted(history, command, {"a.py": "x  = 1\n", "b.py": ""}, older)
    assert_names(bench, "ruff format", ["a.py: unformatted File would be reformatted"])
    assert [bench.state(sha) for sha in commits] == ["not_run", "passed", "failed"]
    assert read_failure("Would reformat: a.py\n1 file would be reformatted") == bench.failure
