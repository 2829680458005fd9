"""`firstbad run --manual`: questions go to standard error, and answers come from standard input."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from firstbad.hunt.manual import hunt_manual
from firstbad.hunt.manual_asking import Action, Question
from firstbad.hunt.progress import Listener
from firstbad.hunt.turns import on_line
from firstbad.hunt.turns_answer import name_of, reword
from firstbad.hunt.turns_line import turn_line
from firstbad.model import Outcome
from firstbad.report.safe import log_text
from firstbad.request import Request
from firstbad.result import Result

WORDS: dict[str, Outcome | Action] = {
    "good": Outcome.PASS,
    "bad": Outcome.FAIL,
    "skip": Outcome.SKIP,
    "undo": Action.UNDO,
    "quit": Action.QUIT,
}


def run_manual(request: Request, checkpoints: bool) -> Result:
    with _ending_like_ctrl_c():
        if not checkpoints:
            return hunt_manual(request, _ask, _Teller())
        line = turn_line(request)
        _say(f"Taking {name_of(line.commits[0])} as good, and {name_of(line.commits[-1])} as bad.")
        return hunt_manual(on_line(request, line), _ask, _Teller(), lambda result: reword(result, line))


class _Teller(Listener):
    def message(self, text: str) -> None:
        _say(text)


def _ask(question: Question) -> Outcome | Action:
    _say(
        f"\n{question.progress}\nTry {name_of(question.commit)}, {question.commit.subject}\n  {question.tree}"
    )
    for path in question.missing:
        _say(f"Your {path} does not fit it, and is not there: install it, or use `--setup`.")
    while True:
        print("good, bad, skip, undo or quit? ", end="", file=sys.stderr, flush=True)
        line = sys.stdin.buffer.readline() if sys.stdin else b""
        # A file of answers may have a byte order mark, or be UTF-16 as PowerShell writes it.
        word = line.translate(None, b"\0\xef\xbb\xbf\xfe\xff").decode(errors="replace").strip().lower()
        if not (line and sys.stdin.isatty()):
            _say(word)  # No terminal has echoed it.
        if not line:
            return Action.QUIT
        for name, answer in WORDS.items():
            if word in (name, name[0]):
                return answer
        if word:
            _say(f"`{word[:40]}` is not an answer.")


def _say(text: str) -> None:
    print(log_text(text), file=sys.stderr, flush=True)


@contextmanager
def _ending_like_ctrl_c() -> Iterator[None]:
    """Closing the terminal in the middle of a question must still remove the scratch tree."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    before = {number: signal.signal(number, signal.default_int_handler) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
