"""The way in: a request goes in, and a result comes out and is stored."""

import contextlib
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from firstbad.conclusions import Found, Incomplete
from firstbad.errors import Stopped
from firstbad.hunt import culprits, driver, results
from firstbad.hunt.drift.search import follow_drift
from firstbad.hunt.drift.signs import script_of
from firstbad.hunt.explaining import ExplainingRuns
from firstbad.hunt.fixes.completing import complete_fix
from firstbad.hunt.modes.manual import Ask, ManualMode
from firstbad.hunt.modes.mode import Mode
from firstbad.hunt.modes.verdict import VerdictMode
from firstbad.hunt.progress import Listener
from firstbad.hunt.runs import output
from firstbad.hunt.runs.opening import open_session
from firstbad.hunt.runs.session import Session
from firstbad.hunt.runs.target import Answer
from firstbad.hunt.storing import write_result
from firstbad.model import Status
from firstbad.report.messages import search as messages
from firstbad.report.messages.proof import also_failing
from firstbad.request import Request
from firstbad.result import Result
from firstbad.stopping import stop_no_more, stoppable


def hunt(
    request: Request,
    listener: Listener | None = None,
    stop: threading.Event | None = None,
    finish: Callable[[Result], Result] | None = None,
    ask: Ask | None = None,
) -> Result:
    """Set `stop` to end the search as `incomplete`. `finish` may reword the result before it is stored.

    With `ask`, a person judges each commit.
    """
    started = request.started or time.time()
    try:
        with open_session(request, listener or Listener(), stop or threading.Event()) as session:
            return _search(ManualMode(session, ask) if ask else _mode_for(session), finish)
    except Stopped as reason:
        result = stopped_result(reason, started)
    if request.options.out:  # Any other folder is chosen only once the search is open.
        with contextlib.suppress(OSError), output.locked(Path(request.options.out)) as out:
            write_result(result, out, with_page=True)
    return result


def stopped_result(reason: Stopped, started: float) -> Result:
    """For a stop before any run, as in the middle of a fetch."""
    summary, seconds = messages.stopped_before_any_run(reason), round(time.time() - started, 3)
    return Result(Status.INCOMPLETE, summary, (messages.START_AGAIN,), seconds=seconds)


def _search(mode: Mode, finish: Callable[[Result], Result] | None) -> Result:
    try:
        outside = follow_drift(mode, mode.review(driver.drive(mode)))
        mode, answer, finish = outside.mode, outside.answer, outside.finishing(finish)
    except Stopped as reason:
        answer = Answer(mode.first_target(), Incomplete(reason, ()))
    stop_no_more()
    session = mode.session
    result = results.result_of(mode, answer)
    if isinstance(answer.conclusion, Found):
        # The culprit is proved, so a stop only cuts short what is said about it.
        with contextlib.suppress(Stopped), stoppable(session.dispatcher.limits.reason_to_stop):
            if session.options.find_fix:
                answer, result = complete_fix(mode, answer, result)
            else:
                # Slow to load, and only a culprit needs it.
                from firstbad.explain.culprit import add_blast_radius, explain

                result = add_blast_radius(session.store, result, script_of(session, answer.target))
                if not session.options.no_explain:
                    session.listener.confirmed(results.store(mode, answer, result, finish))
                    if mode.looks_further():  # An earlier step takes the first place.
                        further = culprits.with_further_steps(mode, answer)
                        answer, result = further, results.result_of(mode, further)
                        result = add_blast_radius(session.store, result, script_of(session, answer.target))
                    else:
                        answer = culprits.find_further(mode, answer)
                        result = replace(result, more=results.further_culprits(session, answer))
                    result = explain(session.store, result, ExplainingRuns(session, answer.target))
                elif left := culprits.unexplained(session, answer):
                    session.note(also_failing(left))
    if isinstance(mode, ManualMode):
        session.listener.message(messages.report_is_in(session.out))
    return results.store(mode, answer, result, finish)


def _mode_for(session: Session) -> Mode:
    """The noisy modes load NumPy and SciPy, which an ordinary search should not wait for."""
    options = session.options
    if options.flaky:
        from firstbad.hunt.modes.flaky import FlakyMode

        return FlakyMode(session)
    if options.measures:
        from firstbad.hunt.modes.metric import MetricMode

        return MetricMode(session)
    if options.image:
        from firstbad.hunt.modes.image import ImageMode

        return ImageMode(session)
    return VerdictMode(session)
