"""The way in: a request goes in, and a result comes out and is stored."""

import threading
from collections.abc import Callable
from dataclasses import replace

from firstbad.conclusions import Found
from firstbad.hunt import culprits, driver, results
from firstbad.hunt.drift.search import follow_drift
from firstbad.hunt.explaining import ExplainingRuns
from firstbad.hunt.fixes.completing import complete_fix
from firstbad.hunt.modes.manual import Ask, ManualMode
from firstbad.hunt.modes.mode import Mode
from firstbad.hunt.modes.verdict import VerdictMode
from firstbad.hunt.progress import Listener
from firstbad.hunt.runs.opening import open_session
from firstbad.hunt.runs.session import Session
from firstbad.report.messages import search as messages
from firstbad.report.messages.proof import also_failing
from firstbad.request import Request
from firstbad.result import Result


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
    with open_session(request, listener or Listener(), stop or threading.Event()) as session:
        mode = ManualMode(session, ask) if ask else _mode_for(session)
        outside = follow_drift(mode, mode.review(driver.drive(mode)))
        mode, answer, finish = outside.mode, outside.answer, outside.finishing(finish)
        session = mode.session
        result = results.result_of(mode, answer)
        if isinstance(answer.conclusion, Found) and request.options.find_fix:
            answer, result = complete_fix(mode, answer, result)
        elif isinstance(answer.conclusion, Found):
            # Slow to load, and only a culprit needs it.
            from firstbad.explain.culprit import (
                add_blast_radius,
                explain,
            )

            result = add_blast_radius(session.store, result)
            if not request.options.no_explain:
                session.listener.confirmed(results.store(mode, answer, result, finish))
                answer = culprits.find_further(mode, answer)
                result = replace(result, more=results.further_culprits(session, answer))
                result = explain(session.store, result, ExplainingRuns(session, answer.target))
            elif left := culprits.unexplained(session, answer):
                session.note(also_failing(left))
        if ask:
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
