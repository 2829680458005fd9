"""The way in: a request goes in, and a result comes out and is stored."""

import json
import threading
from collections.abc import Callable

from firstbad.errors import Unsupported
from firstbad.git import history
from firstbad.git.repo import GitError
from firstbad.hunt import answers, further
from firstbad.hunt.opening import open_session, survey_ground
from firstbad.hunt.progress import Listener
from firstbad.hunt.session import Session, Stopped
from firstbad.hunt.story import find_culprit
from firstbad.model import Status, counted, short
from firstbad.probe import predicate
from firstbad.probe.narrowing.predicate import hunting_script
from firstbad.report import html, markdown
from firstbad.report.result_json import to_json
from firstbad.report.safe import redact
from firstbad.request import Request
from firstbad.result import Result
from firstbad.search.line import runs_needed

RESULT_FILE = "result.json"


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


def plan_lines(request: Request) -> list[str]:
    with survey_ground(request) as ground:
        (bad,) = history.describe(ground.store, [ground.bad])
        lines = [*ground.notes, f"Bad:  {short(bad.sha)} {bad.subject}"]
        if ground.good is None:
            lines.append(f"Good: to be found by looking back from {request.options.since or 'the bad end'}")
        else:
            (good,) = history.describe(ground.store, [ground.good])
            size = (
                len(request.line) - 1
                if request.line
                else len(history.parents_between(ground.store, good.sha, bad.sha))
            )
            runs = runs_needed(size) + 2 + 2 * request.options.confirm
            lines += [
                f"Good: {short(good.sha)} {good.subject}",
                f"Range: {counted(size, 'commit')}, about {runs} runs",
            ]
        lines += [f"Overlay: {path}" for path in ground.overlay.paths]
        secrets = (*request.secrets, *request.options.env.values())
        return [redact(line, secrets) for line in (*lines, *ground.recipe.plan())]


def store_result(session: Session, result: Result) -> Result:
    if result.predicate:
        body = session.predicate_body or hunting_script(
            session.failure, session.recipe.script(), session.narrowed
        )
        predicate.write(session.out, body, session.options, session.runner.overlay, session.failure)
    for name, text in (
        ("report.md", markdown.render(result)),
        ("report.html", html.render(result)),
        (RESULT_FILE, json.dumps(to_json(result), indent=2) + "\n"),
    ):
        draft = session.out / f"{name}.new"  # A kill must not leave half a result.
        draft.write_bytes(text.encode(errors="replace"))
        draft.replace(session.out / name)
    return result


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
