from tests.support.linting import assert_names, linted
from tests.support.suites import need


def test_plain_or_pretty_and_stopped_by_a_syntax_error_in_any_file(history):
    need("tsc")
    config = '{"compilerOptions": {"noEmit": true, "lib": ["es5"], "types": [], "skipLibCheck": true}}'
    older = [{"tsconfig.json": config, "a.ts": "let a: number = 'x';\n", "b.ts": "let = = ;\n"}]
    bench, commits = linted(history, "tsc; tsc --pretty", {"b.ts": ""}, older)
    assert_names(bench, "tsc", ["a.ts: TS2322 Type 'string' is not assignable to type 'number'"])
    bench.command = "tsc"
    assert bench.state(commits[0]) == "not_run"
