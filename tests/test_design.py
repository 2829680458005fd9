"""Rules of the architecture page that no linter checks."""

import ast
import re
from collections import Counter
from pathlib import Path

import firstbad

SOURCE = Path(firstbad.__file__).parent
MODULES = {path.relative_to(SOURCE).as_posix(): ast.parse(path.read_bytes()) for path in SOURCE.rglob("*.py")}
# The table of options with its help is public, and the demo's project is sample data.
WORDS_ALLOWED = ("report/", "options.py", "cli/demo_project.py")
SMALL_WORD = re.compile(r"(?i)\b(the|a|an|is|are|was|were|not|no|cannot|has|its|it|to|of|with|than)\b")


def texts(tree):
    """String constants, with `X` for an f-string's values. Docstrings and patterns are left out."""
    left_out = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            left_out.add(node.value)
        elif isinstance(node, ast.Call) and ast.unparse(node.func).startswith("re."):
            left_out.update(ast.walk(node))
        elif node in left_out:
            continue
        elif isinstance(node, ast.JoinedStr):
            left_out.update(node.values)
            yield (
                node.lineno,
                "".join(part.value if isinstance(part, ast.Constant) else "X" for part in node.values),
            )
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.lineno, node.value


def is_prose(text):
    is_script_or_pattern = text.count("\n") > 2 or re.search(r"\\[sSdwb]|\.\*|\$[{(]", text)
    return len(text.split()) > 3 and SMALL_WORD.search(text) and not is_script_or_pattern


def test_sentences_for_people_live_in_report():
    found = [
        f"{name}:{line}: {text[:70]}"
        for name, tree in sorted(MODULES.items())
        if not name.startswith(WORDS_ALLOWED)
        for line, text in texts(tree)
        if is_prose(text)
    ]
    assert not found, "\n".join(found)


def test_no_two_classes_share_a_name():
    classes = (node for tree in MODULES.values() for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in Counter(node.name for node in classes).items() if count > 1] == []
