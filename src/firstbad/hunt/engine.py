"""The way in: a request goes in, and a result comes out and is stored."""

import threading
from collections.abc import Callable

from firstbad.errors import Unsupported
from firstbad.git.repo import GitError
from firstbad.hunt import answers, further
from firstbad.hunt.opening import open_session
from firstbad.hunt.progress import Listener
from firstbad.hunt.session import Session, Stopped
from firstbad.hunt.storing import store_result
from firstbad.hunt.story import find_culprit
from firstbad.model import Status
from firstbad.request import Request
from firstbad.result import Result


def hunt(
    request: Request,
    listener: Listener | None = None,
    stop: threading.Event | None = None,
    finish: Callable[[Result], Result] | None = None,
) -> Result:
    """Set `stop` to end the search as `incomplete`. `finish` may reword the result before it is stored."""
    stop = stop or threading.Event()
    reword = finish or (lambda result: result)
    with open_session(request, listener or Listener(), stop) as session:
        result = _answer(session, stop)
        if result.status is Status.FOUND:
            from firstbad.hunt import explaining

            result = explaining.survey(session, result)
            if not request.options.no_explain:
                session.listener.confirmed(store_result(session, reword(result)))
                if session.own_judge is None and result.odds is None and result.metric is None:
                    result = further.find_further(session, result)
                result = explaining.explain(session, result)
            elif left := further.unexplained(session, result):
                session.note(
                    f"Also failing at the bad end, and not through this commit: {answers.listed(left)}."
                )
        return store_result(session, reword(session.brought_up_to_date(result)))


def _answer(session: Session, stop: threading.Event) -> Result:
    try:
        return _story_for(session)(session)
    except Stopped as reason:
        return answers.incomplete(session, str(reason))
    except Unsupported as error:
        return answers.unsupported(session, error)
    except GitError:
        if not stop.is_set():
            raise
        return answers.incomplete(session, "The search was interrupted")  # Ctrl-C reached git too.


def _story_for(session: Session) -> Callable[[Session], Result]:
    options = session.options
    if options.flaky:
        from firstbad.hunt.flaky import hunt_flaky

        return hunt_flaky
    if options.measures:
        from firstbad.hunt.metric import hunt_metric

        return hunt_metric
    if options.image:
        from firstbad.hunt.picture import hunt_picture

        return hunt_picture
    return find_culprit
