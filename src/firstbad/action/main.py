"""`firstbad action`: from an event and inputs to a plan, a search and a report."""

import os
import threading
import time

from firstbad.action import isolation, phases
from firstbad.action.console import OUTPUTS, Console
from firstbad.action.scene import Scene
from firstbad.action.settings import Inputs, Runner
from firstbad.errors import FirstbadError
from firstbad.hunt.signals import stopping_on_signals
from firstbad.report.markdown import Context, notice
from firstbad.sandbox.scratch_area import scratch_area

WRONG_USE = 2
INTERRUPTED = 130


def main() -> int:
    started, console, stop = time.time(), Console(os.environ), threading.Event()
    try:
        with stopping_on_signals(stop), scratch_area(shared=False) as folder:
            inputs, runner = Inputs.read(os.environ), Runner.read(os.environ)
            console.secrets = inputs.secrets
            isolation.hide_token()
            _run(Scene(inputs, runner, console, folder, stop), started)
    except FirstbadError as error:
        console.fail(str(error))
        context = Context(secrets=tuple(console.secrets))
        console.summarise(notice("firstbad could not run", error.cause, *error.next_steps, context=context))
        return INTERRUPTED if stop.is_set() else WRONG_USE
    finally:
        console.write_outputs()
    return 0


def _run(scene: Scene, started: float) -> None:
    scene.console.output(dict.fromkeys(OUTPUTS, ""))
    try:
        phases.run_phase(scene, started)
    finally:
        isolation.hand_back(scene.runner, scene.out)
