import pytest
from hypothesis import given
from hypothesis import strategies as st

from firstbad.workflow.steps.branches import taken_branches
from firstbad.workflow.steps.sure_commands import sure_commands


@pytest.mark.parametrize(
    ("script", "sure"),
    [
        ("if a; then b; fi; c && d | e", ["c", "d", "e"]),
        ("a || true; b || exit 1; [ -e c ] && d; which e && f", ["b"]),
        ('export A=$(a "b") && c; B=$(d); echo $(e)', ["export A=$X", "c", "B=$(d)", "echo $X"]),
        ("unused() { a; exit 0; }\nmain() {\n  b\n  main\n}\nmain", ["b", "main"]),
        ("if a; then up it one; b; else up it two; fi", ["up it one"]),
        ("if command -v a; then up it; else up it; fi", []),
        ("for a in b c; do d; done; for a in $B; do e; done; while f; do g; done", ["d"]),
        ("(cd a; b) > log; { c; }", ["cd a", "b", "c"]),
        ("a; if b; then exit; fi; c", ["a"]),
        ("a; set +e; b", ["a", "set +e"]),
        ("a; if (b) { c }", []),
    ],
)
def test_what_a_script_is_sure_to_run(script, sure):
    assert sure_commands(script).splitlines() == sure


PIECES = "if then elif else fi case in esac ;; ; for do done"
PIECES += " ( ) { } f() f [ ] [[ ]] = =~ && || | & ' \" ` $( ${ # <<a a $A"


@given(st.lists(st.sampled_from([*PIECES.split(), "\n"]), max_size=25).map(" ".join))
def test_any_text_can_be_read(script):
    assert isinstance(sure_commands(taken_branches(script, {"A": "a"})), str)


def test_deep_nesting_is_not_understood():
    assert sure_commands("if a; then " * 5000 + "b" + "; fi" * 5000) == sure_commands("( " * 5000) == ""


def test_a_very_long_chain_of_functions_is_given_up():
    assert sure_commands("".join(f"f{at}() {{ f{at + 1}; }}\n" for at in range(1000)) + "f0") == ""
