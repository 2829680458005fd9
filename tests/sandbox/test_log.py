from pathlib import Path

from firstbad.sandbox import log
from tests.support.searching import search


def test_a_flood_keeps_head_and_tail(history):
    history.commit()
    result = search(
        history, "echo FIRST; head -c 30000000 /dev/zero | tr '\\0' x; printf '\\n\\377LAST\\n'", repeat=1
    )
    kept = Path(result.steps[0].log).read_bytes()
    assert len(kept) < log.HEAD_BYTES + log.TAIL_BYTES + 300_000
    assert (b"\nFIRST\n" in kept, b"left out" in kept, kept.endswith(b"\xffLAST\n")) == (True, True, True)
