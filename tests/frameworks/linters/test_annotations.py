from tests.support.linting import assert_names, linted


def test_an_error_with_a_file_of_the_repository(history):
    lines = [
        "::error file=a.md,line=3,title=Links::dead link%0Amore",
        "::warning file=a.md::odd",
        "::error::no",
    ]
    bench, _ = linted(history, "cat said; exit 1", {"a.md": "", "said": "\n".join(lines)})
    assert_names(bench, "annotations", ["a.md: dead link"])
