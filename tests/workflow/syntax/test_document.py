import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firstbad.errors import FirstbadError
from firstbad.workflow.syntax.document import load_document


def load(text):
    return load_document(text.encode(), "ci.yml")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *(
            (text, text)
            for text in ("on", "yes", "No", "22:22", "2024-01-01", "1_000", "=", "Infinity", "3.x")
        ),
        ("3.10", 3.1),
        ("'3.10'", "3.10"),
        ("!!str 1", "1"),
        ("010", 10),
        ("0o10", 8),
        ("1e3", 1000),
        ("True", True),
        ("~", None),
    ],
)
def test_scalars_have_the_types_of_yaml_1_2(text, value):
    assert load(f"on: {text}") == {"on": value}


def test_anchors_and_merges():
    assert load("a: &a {x: 1, y: 2}\nb: *a\nc: {<<: *a, y: 3}")["c"] == {"x": 1, "y": 3}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_a_file_reads_the_same_however_it_was_saved(encoding):
    saved = "name: Café\r\nrun: |\r\n  a\r\n  b\r\n".encode(encoding)
    assert load_document(saved, "ci.yml") == {"name": "Café", "run": "a\nb\n"}


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(30))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#" * (1024 * 1024 + 1), "workflow size limit"),
        (LAUGHS, "alias expansion limit"),
        (f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 100}]", "alias expansion limit"),
        ("[" * 60 + "]" * 60, "nesting limit"),
        ("[" * 100_000, "nesting"),
        ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(60)), "nesting limit"),
        ("a: &a [*a]", "before its anchor ends"),
        ("a: 1\na: 2", "key `a` twice"),
        ("a:\n\tb: 1", "line 2, is not valid YAML"),
        ("a: 1\n---\nb: 2", "several YAML documents"),
        ("? [a]\n: 1", "key that is not text"),
    ],
    ids=lambda value: value[:20],
)
def test_faults_and_limits_are_named(text, message):
    with pytest.raises(FirstbadError, match=message):
        load(text)


@given(st.binary() | st.text("ab:-[]{},&*!|>'\"#? \n<1").map(str.encode))
def test_any_bytes_load_or_are_refused(data):
    with contextlib.suppress(FirstbadError):
        assert isinstance(load_document(data, "ci.yml"), dict | list | str | int | float | None)
