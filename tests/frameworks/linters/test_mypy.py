from tests.support.linting import assert_names, linted


def test_wrapped_or_not_and_stopped_by_a_syntax_error_in_any_file(history, tmp_path):
    mypy = f"mypy --cache-dir '{tmp_path / 'cache'}' ."
    older = [{"a.py": "x: int = 'a'\n", "b.py": "def f(:\n"}]
    bench, commits = linted(history, f"{mypy}; {mypy} --pretty", {"b.py": ""}, older)
    message = 'Incompatible types in assignment (expression has type "str", variable has type "int")'
    assert_names(bench, "mypy", [f"a.py: assignment {message}"])
    assert bench.state(commits[0]) == "not_run"
