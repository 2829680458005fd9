from firstbad.explain.blast_radius.owners import owners


def test_codeowners_rules():
    text = "# All\n*  @a\n*.js @b x@example.invalid # why\ndocs/* @c\n/free/\nmy\\ dir/ @d\n!x @e\n"
    paths = ["x", "w/a.js", "docs/a.md", "docs/deep/a.md", "free/a.js", "w/my dir/f"]
    assert owners(text, paths) == {
        "@a": ["x", "docs/deep/a.md"],
        "@b": ["w/a.js"],
        "x@example.invalid": ["w/a.js"],
        "@c": ["docs/a.md"],
        "@d": ["w/my dir/f"],
    }
