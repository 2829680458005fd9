"""`firstbad action`: from an event and inputs to a plan, a search and a report."""

import os
import threading
import time
from pathlib import Path

from firstbad.action import phases
from firstbad.action.console import OUTPUTS, Console
from firstbad.action.context import ActionContext
from firstbad.action.inputs import Inputs
from firstbad.action.runner import RunnerEnv
from firstbad.action.searching import isolation
from firstbad.errors import FirstbadError, Stopped
from firstbad.hunt.signals import stopping_on_signals
from firstbad.report.errors.search import interrupted
from firstbad.report.markdown.context import Context
from firstbad.report.messages import action_posts as posts
from firstbad.sandbox.scratch_area import deleting_last, scratch_area
from firstbad.stopping import stoppable

WRONG_USE = 2
INTERRUPTED = 130


def main(started: float | None = None) -> int:
    started, console, stop = started or time.time(), Console(os.environ), threading.Event()
    with stopping_on_signals(stop), deleting_last():
        try:
            with scratch_area(shared=False) as folder:
                _run(console, folder, stop, started)
        except Stopped as reason:
            console.fail(str(reason))
            return INTERRUPTED
        except FirstbadError as error:
            console.fail(str(error))
            context = Context(secrets=tuple(console.secrets))
            console.summarise(posts.about(error, posts.COULD_NOT_RUN).render(context))
            return INTERRUPTED if stop.is_set() else WRONG_USE
        finally:
            console.write_outputs()
    return 0


def _run(console: Console, folder: Path, stop: threading.Event, started: float) -> None:
    inputs, runner = Inputs.read(os.environ), RunnerEnv.read(os.environ)
    console.secrets = inputs.secrets
    isolation.hide_token()
    console.output(dict.fromkeys(OUTPUTS, ""))
    action = ActionContext(inputs, runner, console, folder, stop, started)
    try:
        with stoppable(lambda: interrupted() if stop.is_set() else None):
            phases.run_phase(action)
    finally:
        isolation.restore_owner(runner, action.out)
