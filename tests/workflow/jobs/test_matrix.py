import pytest

from firstbad.errors import FirstbadError
from firstbad.workflow.jobs.matrix import expand


def test_include_adds_to_the_cells_that_it_matches_or_becomes_one():
    matrix = {
        "os": ["linux", "mac"],
        "py": [3.9, "3.10"],
        "exclude": [{"os": "MAC", "py": "3.9"}],
        "include": [{"fast": False}, {"os": "linux", "fast": True}, {"os": "bsd", "note": "extra"}],
    }
    assert [tuple(cell) for cell in expand(matrix, "job")] == [
        ({"os": "linux", "py": 3.9, "fast": True}, ("linux", "3.9")),
        ({"os": "linux", "py": "3.10", "fast": True}, ("linux", "3.10")),
        ({"os": "mac", "py": "3.10", "fast": False}, ("mac", "3.10")),
        ({"os": "bsd", "note": "extra"}, ("bsd", "extra")),
    ]


def test_objects_match_in_part_and_are_flattened_for_the_name():
    matrix = {
        "db": [{"name": "pg", "v": 16, "note": ""}, {"name": "my", "v": 8}],
        "exclude": [{"db": {"name": "my"}}],
    }
    assert [cell.shown for cell in expand(matrix, "job")] == [("pg", "16")]


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ({name: list(range(100)) for name in "abcdefgh"}, "matrix size limit"),
        ({"a": list(range(257))}, "matrix size limit"),
        ({"a": list(range(256)), "include": [{"a": -1}]}, "matrix size limit"),
        ({"a": [1], "exclude": [{"b": 1}]}, "excludes `b`"),
        ({"include": ["a"]}, "no list of mappings"),
    ],
)
def test_faults_and_limits_are_named(matrix, message):
    with pytest.raises(FirstbadError, match=message):
        expand(matrix, "job")
