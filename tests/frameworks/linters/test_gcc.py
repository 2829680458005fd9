import pytest

from tests.support.linting import assert_names, linted
from tests.support.suites import need


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_make_stops_at_the_first_file_that_fails(history, compiler):
    need("make", compiler)
    unused, broken = "void f(void) { int u; }\n", "int x = y;\n"
    older = [
        {"Makefile": "all: a.o b.o c.o\n", "a.c": broken, "b.c": unused, "c.c": "int c;\n"},
        {"a.c": "int a;\n", "b.c": "int b;\n", "c.c": broken},
    ]
    bench, commits = linted(history, f"make CC={compiler} CFLAGS='-Wall -Werror'", {"b.c": unused}, older)
    assert_names(bench, "cc", ["b.c: -Wunused-variable unused variable 'u'"])
    assert [bench.state(sha) for sha in commits] == ["not_run", "passed", "failed"]
    bench.command = f"{compiler} -Wall -c b.c; exit 1"
    assert not bench.at(commits[2]).failed
