"""`firstbad run --manual`: questions go to standard error, and answers come from standard input."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from firstbad.hunt.engine import hunt
from firstbad.hunt.modes.manual import Action, Question
from firstbad.hunt.progress import Listener
from firstbad.model import Outcome
from firstbad.report.messages import manual as messages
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


def run_manual(request: Request, finish: Callable[[Result], Result] | None = None) -> Result:
    if request.line:
        _say(messages.taking_ends(request.line[0], request.line[-1]))
    with _ending_like_ctrl_c():
        return hunt(request, _Teller(), finish=finish, ask=_ask)


class _Teller(Listener):
    def message(self, text: str) -> None:
        _say(text)


def _ask(question: Question) -> Outcome | Action:
    _say(messages.question(question.progress, question.commit, question.tree, question.missing))
    while True:
        print(messages.PROMPT, end="", file=sys.stderr, flush=True)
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
            _say(messages.not_an_answer(word))


def _say(text: str) -> None:
    print(log_text(text), file=sys.stderr, flush=True)


@contextmanager
def _ending_like_ctrl_c() -> Iterator[None]:
    """Closing the terminal in the middle of a question must still remove the scratch tree."""
    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    before = {number: signal.signal(number, signal.default_int_handler) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
