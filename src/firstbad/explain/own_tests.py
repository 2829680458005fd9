"""The tests that a culprit brings along, which show that its change was meant."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from firstbad.explain.files import is_test
from firstbad.explain.hunks.needs import defined_in
from firstbad.explain.hunks.texts import HunkText

_CHECK = re.compile(
    r"\s*(?:(?:async )?def test|func Test|(?:it|test)(?:\.each)?\(|@Test|(?:self\.)?assert|expect\()"
)
_TITLE = re.compile(r"""\b(?:it|test)\(["'`]([^"'`]+)""")
_RUST_TEST = re.compile(r"\s*#\[(?:\w+::)?test\b")  # It may stand in any file.


def files_with_new_tests(texts: Iterable[HunkText], failing: Sequence[str]) -> list[str]:
    """Those that gain tests or assertions. Empty when the culprit wrote a failing test, or only moves tests."""
    names = {re.split(r"::| > |\.(?=\w+$)", test.partition("[")[0])[-1] for test in failing}
    gained: Counter[str] = Counter()
    for text in texts:
        pattern = _CHECK if is_test(text.path) else _RUST_TEST
        titles = _TITLE.findall("\n".join(text.added))
        written = {text.function, text.function.rpartition(".")[2], *defined_in(text.added), *titles}
        if is_test(text.path) and names & written:
            return []
        gained[text.path] += sum(bool(pattern.match(line)) for line in text.added)
        gained[text.path] -= sum(bool(pattern.match(line)) for line in text.removed)
    return [path for path, count in gained.most_common() if count > 0] if gained.total() > 0 else []
