"""Against three producers: Perl's test modules under prove, bats and tape."""

import pytest

from firstbad.frameworks import read_failure
from firstbad.frameworks.tap import FRAMEWORK
from firstbad.model import Failure, Outcome
from tests.support.judging import Bench, assert_finds_y_past_x, assert_found, assert_reads, search
from tests.support.suites import NODE_MODULES, logged_output, need


def perl(body):
    return f"use Test::More;\n{body};\ndone_testing;\n"


PERL = {
    "t/calc.t": perl("""ok 1, 'is fine'; is 1 + 2, 4, 'adds #1';
TODO: { local $TODO = 'later'; ok 0, 'is skipped' }
subtest sums => sub { ok 1, 'inner'; subtest deep => sub { ok 0, 'deeper' } };
subtest unnamed => sub { ok 0 }"""),
    "t/gone.t": "use No::Such::Module;\n",
    "t/numbered.t": perl("ok 0"),
    "t/other.t": perl("ok 1, 'stands apart'"),
}
PERL_FAILED = {
    "t/calc.t::adds #1",
    "t/calc.t::sums > deep > deeper",
    "t/calc.t::unnamed",
    "t/gone.t",
    "t/numbered.t",
}
BATS = {"a.bats": '@test "is fine" { true; }\n@test "adds (1)" { false; }\n@test "is skipped" { skip; }\n'}
TAPE_IMPORT = f'const test = require("{NODE_MODULES}/tape");\n'
TAPE = {
    "a.js": TAPE_IMPORT
    + """test("adds", (t) => { t.equal(1, 1); t.equal(1, 2); t.end(); });
test("is fine", (t) => { t.equal(1, 1); t.end(); });
test.skip("is skipped", (t) => t.end());"""
}


def perl_test(test, passes):
    return {f"t/{test}.t": perl(f"ok {int(passes)}, '{test}'")}


def bats_test(test, passes):
    return {f"{test}.bats": f'@test "{test}" {{ {str(passes).lower()}; }}\n'}


def tape_test(test, passes):
    return {f"{test}.js": f'{TAPE_IMPORT}test("{test}", (t) => {{ t.ok({int(passes)}); t.end(); }});\n'}


PRODUCERS = {"prove": (perl_test, "t/y.t::y"), "bats .": (bats_test, "y"), "tape '*.js'": (tape_test, "y")}


@pytest.mark.parametrize(
    ("command", "files", "failed", "passing"),
    [
        ("prove", PERL, PERL_FAILED, None),
        ("prove -v --timer", PERL, PERL_FAILED, "t/calc.t::is fine"),
        ("prove -j 4", PERL, PERL_FAILED, None),
        ("prove -j 4 -v", PERL, PERL_FAILED, "t/calc.t::is fine"),
        ("bats a.bats", BATS, {"adds (1)"}, "is fine"),
        ("bats --timing --formatter tap13 a.bats", BATS, {"adds (1)"}, "is fine"),
        ("bats --timing a.bats", BATS, {"adds (1)"}, "is fine"),
        ("tape a.js", TAPE, {"adds"}, "is fine"),
    ],
)
def test_real_output(tmp_path, command, files, failed, passing):
    assert_reads(logged_output(tmp_path, files, command), FRAMEWORK, failed, passing, passing is not None)


def test_a_subtest_in_braces_and_a_test_with_only_a_number(tmp_path):
    body = "ok 0; Test2::API::run_subtest('sums', sub { ok 0, 'adds' }, { buffered => 1 }); ok 0, 'next'"
    output = logged_output(tmp_path, {"a.t": perl(body)}, "perl a.t")
    assert read_failure(output) == Failure(("sums > adds", "next"), "tap")


@pytest.mark.parametrize("command", PRODUCERS)
def test_a_search_passes_over_another_failure(history, command):
    assert_finds_y_past_x(history, command, *PRODUCERS[command])


@pytest.mark.parametrize("command", PRODUCERS)
def test_a_new_test_has_been_failing_since_it_was_added(history, command):
    need(command.split()[0])
    one_test = PRODUCERS[command][0]
    changes = {0: one_test("x", True), 1: one_test("x", False), 3: one_test("x", True) | one_test("y", False)}
    commits = history.line(4, changes)
    result = search(history, commits, command)
    assert_found(result, commits[3])
    assert "since it was added" in result["summary"]


def test_prove_behind_make(history):
    need("prove", "make")
    absent = history.commit({"Makefile": "test:\n\tprove\n", "t/a.t": perl("ok 0, 'other'")})
    passes = history.commit({"t/a.t": perl("ok 0, 'other'; is 3, 3, 'adds'")})
    skipped = history.commit({"t/a.t": perl("SKIP: { skip 'later', 1; is 3, 4, 'adds' }")})
    dies = history.commit({"t/a.t": perl("ok 1, 'other'; die; is 3, 3, 'adds'")})
    moved = history.commit({"t/a.t": None, "t/old.t": perl("is 3, 4, 'adds'")})
    history.commit({"t/old.t": None, "t/a.t": perl("is 3, 4, 'adds'")})
    runs = Bench(history, "make test")
    assert (runs.failure, runs.found.files) == (Failure(("t/a.t::adds",), "tap"), ("t/a.t",))
    assert runs.found.excerpt.endswith("expected: '4'")
    states = [runs.state(sha) for sha in (absent, passes, skipped, dies, moved)]
    assert states == ["absent", "passed", "not_run", "not_run", "failed"]  # Perl names no skipped test.
    assert runs.judge(Failure(runs.failure.tests)).runner == "tap"


def test_a_file_whose_failing_test_has_no_name_is_hunted_as_a_whole(history):
    need("prove")
    passes = history.commit({"t/a.t": perl("ok 1"), "t/b.t": perl("ok 0")})
    history.commit({"t/a.t": perl("ok 1; ok 0"), "t/b.t": None})
    runs = Bench(history, "prove")
    assert (runs.failure.tests, runs.state(passes), runs.state(runs.bad)) == (("t/a.t",), "passed", "failed")


def test_a_file_that_dies_is_told_from_one_with_a_failing_test(history):
    need("prove")
    fails = history.commit({"t/a.t": perl("ok 0, 'other'")})
    both = history.commit({"t/a.t": perl("ok 0, 'other'; die 'boom'")})
    history.commit({"t/a.t": perl("ok 1, 'other'; die 'boom'")})
    runs = Bench(history, "prove")
    assert runs.found.excerpt == "t/a.t\nboom at t/a.t line 2."
    assert (runs.state(fails), runs.state(both)) == ("passed", "failed")


def test_bats_runs_only_the_hunted_test(history):
    need("bats")
    suite = """@test "other" {{ touch ran-other; {}; }}\n@test "adds (1 + 2) isn't *" {{ {}; }}\n""".format
    passes = history.commit({"a.bats": suite("false", "true")})
    history.commit({"a.bats": suite("true", "false")})
    runs = Bench(history, "bats a.bats")
    verdict = runs.at(passes)
    assert (verdict.outcome, verdict.narrowed) == (Outcome.PASS, "only the failing test")
    assert not runs.touched("ran-other")
