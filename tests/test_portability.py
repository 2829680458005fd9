import re
from pathlib import Path

import firstbad


def test_no_pattern_repeats_a_group_possessively():
    """Debian 12's Python 3.11.2 matches those wrongly. An atomic group does the same job."""
    sources = Path(firstbad.__file__).parent.rglob("*.py")
    lines = [line for source in sources for line in source.read_text(encoding="utf-8").splitlines()]
    assert [
        line for line in lines if re.search(r"(?<!\\)(?:\)|\{[A-Z_]+\})(?:[*+?]|\{[\d,]+\})\+", line)
    ] == []
