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
_RUST_TEST = re.compile(r"\s*#\[(?:\w+::)?test\b")  # It may stand in any file.


def files_with_new_tests(texts: Iterable[HunkText], failing: Sequence[str]) -> list[str]:
    """Those that gain tests or assertions. Empty when the culprit wrote a failing test, or only moves tests."""
    names = {word for test in failing for word in re.findall(r"\w+", test.partition("[")[0])[-1:]}
    gained: Counter[str] = Counter()
    for text in texts:
        pattern = _CHECK if is_test(text.path) else _RUST_TEST
        if is_test(text.path) and names & {text.function.rpartition(".")[2], *defined_in(text.added)}:
            return []
        gained[text.path] += sum(bool(pattern.match(line)) for line in text.added)
        gained[text.path] -= sum(bool(pattern.match(line)) for line in text.removed)
    return [path for path, count in gained.most_common() if count > 0] if gained.total() > 0 else []
