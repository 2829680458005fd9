import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firstbad.workflow.expressions.evaluate import Scope
from firstbad.workflow.expressions.template import fill, fill_text, holds, references
from firstbad.workflow.expressions.values import ExactNames, ExpressionError, Untrusted, to_text, untrusted

SCOPE = Scope(
    {
        "matrix": {"OS": "Linux", "n": 3.0, "list": [{"a": 1}, {"a": 2}, {}]},
        "env": ExactNames(A="a"),
        "github": untrusted({"title": "x; y", "json": '{"k": ["v"]}'}),
    }
)


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("matrix.os == 'LINUX' && 'yes' || 'no'", "yes"),
        ("matrix.missing.deeper || 0x10", 16),
        ("env.a", None),
        ("'3' == matrix.n", True),
        ("null == ''", True),
        ("!'false'", False),
        ("join(matrix.list.*.a, '+')", "1+2"),
        ("format('{{{0}}} it''s', matrix.n)", "{3} it's"),
        ("contains(fromJSON('[1, \"B\"]'), 'b')", True),
        ("fromJSON('{os: [''a \"b\", ]'', \"c: d\",],}').os", ['a "b", ]', "c: d"]),
        ("case(false, 1, matrix.n > 2, 2, 3)", 2),
        ("false && fromJSON('{')", False),
    ],
)
def test_values(source, value):
    assert SCOPE.evaluate(source) == value


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("(" * 5000 + "1" + ")" * 5000, "depth limit of 50"),
        ("!" * 5000 + "1", "depth limit of 50"),
        ("matrix" + ".a" * 5000, "depth limit of 50"),
        ("1" + " == 1" * 3000, "depth limit of 50"),
        ("'" + "a" * 21_000 + "'", "length limit"),
        ("format('{0}{0}{0}{0}', " * 20 + "'x'" + ")" * 20, "limit of 524,288 characters"),
        (f"fromJSON('{'[' * 9000}{']' * 9000}')", "not JSON|depth limit"),
        (f"toJSON(fromJSON('{'[' * 500}{']' * 500}'))", "depth limit"),
        ("1 +", "out of place"),
        ("nothing.here", "no context `nothing`"),
    ],
    ids=lambda value: value[:20],
)
def test_faults_and_limits_are_named(source, message):
    with pytest.raises(ExpressionError, match=message):
        SCOPE.evaluate(source)


def test_a_long_chain_of_alternatives_is_not_deep():
    assert SCOPE.evaluate(" || ".join(["false"] * 500 + ["7"])) == 7


def test_an_expression_keeps_its_type_only_when_it_stands_alone():
    assert fill(["${{ matrix.n }}", "v${{ matrix.n }}", "${{ '}}' }}"], SCOPE) == [3, "v3", "}}"]


@pytest.mark.parametrize(
    ("condition", "runs"),
    [
        (None, True),
        (False, False),
        ("failure()", False),
        ("${{ !cancelled() }}", True),
        ("${{ false }} x", True),
    ],
)
def test_conditions(condition, runs):
    assert holds(condition, SCOPE) is runs


@pytest.mark.parametrize(
    "source",
    [
        "github.title",
        "format('{0}', github.title)",
        "toJSON(github)",
        "join(github.*)",
        "fromJSON(github.json).k[0]",
    ],
)
def test_event_text_stays_marked_through_functions(source):
    assert isinstance(fill_text(f"a ${{{{ {source} }}}}", SCOPE), Untrusted)


def test_the_authors_text_is_not_marked_by_a_test_of_the_event():
    assert not isinstance(SCOPE.evaluate("contains(github.title, 'x') && '--fast'"), Untrusted)


def test_references_are_found_in_conditions_and_texts():
    found = references({"if": "Needs.a.outputs['b']", "run": "${{ secrets.C }} ${{ broken"})
    assert ("needs", "a", "outputs", "b") in found


ATOMS = st.sampled_from(
    [
        "matrix",
        "matrix.list",
        "github.json",
        "env",
        "null",
        "true",
        "NaN",
        "-Infinity",
        "1e999",
        "0",
        ".5",
        "'{0}'",
        "''",
    ]
)
CALLS = st.sampled_from(["format", "join", "contains", "toJSON", "fromJSON", "case", "endsWith", "hashFiles"])
SOURCES = st.recursive(
    ATOMS,
    lambda inner: st.one_of(
        st.builds("{}({})".format, CALLS, st.lists(inner, min_size=1, max_size=3).map(", ".join)),
        st.builds("({} {} {})".format, inner, st.sampled_from(["==", "<", ">=", "&&", "||"]), inner),
        st.builds("({})[{}]".format, inner, inner | st.just("*")),
        inner.map("!{}".format),
    ),
    max_leaves=8,
)


@settings(max_examples=300)
@given(SOURCES | st.text("ab1.'()[]*!=<&|, ${}") | st.text())
def test_any_text_has_a_value_or_an_error(source):
    with contextlib.suppress(ExpressionError):
        assert isinstance(fill_text(f"${{{{ {source} }}}}", SCOPE), str)


@given(
    st.recursive(st.none() | st.booleans() | st.text("a\"\\é\n'"), lambda inner: st.lists(inner, max_size=3))
)
def test_json_and_quoted_text_come_back_as_they_went_in(value):
    literal = "'" + json.dumps(value).replace("'", "''") + "'"
    assert json.loads(to_text(SCOPE.evaluate(f"toJSON(fromJSON({literal}))"))) == value
