"""Removes what a job's own `docker` commands leave with the engine, so that the next commit finds it new."""

import contextlib
from collections.abc import Callable
from functools import partial

from docker.errors import NotFound

from firstbad.replay.services.engine import ENGINE_ERRORS, Engine, connect, explain
from firstbad.report.messages import containers as messages
from firstbad.sandbox.interfaces import Run


def remove_new_at_end(run: Run) -> None:
    """Only for an engine that nothing but this run uses."""
    with contextlib.suppress(*ENGINE_ERRORS):  # With no engine, the steps leave nothing.
        engine = connect()
        run.defer(engine.close)
        run.defer(partial(_remove_all_but, engine, set(_removals(engine)), run))


def _removals(engine: Engine) -> dict[tuple[str, str], Callable[[str], object]]:
    """By kind and name, in an order in which each is no longer in use."""
    kinds = (
        ("container", engine.containers(all=True), partial(engine.remove_container, force=True, v=True)),
        ("network", engine.networks(), engine.remove_network),
        ("volume", engine.volumes()["Volumes"], engine.remove_volume),
    )
    return {
        (kind, thing.get("Id") or thing["Name"]): remove
        for kind, things, remove in kinds
        for thing in things or ()
    }


def _remove_all_but(engine: Engine, before: set[tuple[str, str]], run: Run) -> None:
    try:
        for key, remove in _removals(engine).items():
            if key not in before:
                with contextlib.suppress(NotFound):  # A container takes its anonymous volumes with it.
                    remove(key[1])
    except ENGINE_ERRORS as error:
        run.note(messages.not_cleaned_up(explain(error)))
