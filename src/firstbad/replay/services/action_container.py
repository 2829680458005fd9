"""Builds or pulls the image of a Docker action, and runs it to its end."""

import os
import secrets
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from firstbad.replay.services.definition import ActionContainer, Definition, Volume
from firstbad.replay.services.engine import ENGINE_ERRORS, Engine, connect, explain
from firstbad.replay.services.host_access import login_for, run_mounts, socket_mount, writable_folders
from firstbad.replay.services.job_container import OWNER_SCRIPT, relay
from firstbad.replay.services.own_container import find_own_container
from firstbad.replay.services.resources import RunResources
from firstbad.report.errors.other_actions import image_not_pulled
from firstbad.report.messages import containers as messages
from firstbad.report.reasons import containers as reasons
from firstbad.request import Request
from firstbad.sandbox.interfaces import Exit, Run


def run_container(request: Request, run: Run, wanted: ActionContainer, timeout: float | None) -> Exit:
    try:
        engine = connect()
        run.defer(engine.close)
        own, images = find_own_container(engine), dict[str, str]()
        resources = RunResources(engine, own, images, run, wanted.network)
        if wanted.dockerfile:
            images[""] = _build(engine, resources, run, wanted.dockerfile, timeout)
        else:
            images[wanted.image] = _pull(engine, request, run, wanted.image)
        mounts = [*run_mounts(request, run, own), *socket_mount(request, own)]
        for inside, folder in wanted.folders.items():
            # The engine would follow a link that tested code has left there, to anywhere on its host.
            if not any(folder.resolve().is_relative_to(top.resolve()) for top in writable_folders(run)):
                raise reasons.mount_replaced(inside)
            mounts.append(Volume(own.host_path(folder), inside))
        settings = {
            "environment": [f"{name}={text}" for name, text in wanted.env.items()],
            "command": list(wanted.arguments) or None,
            "entrypoint": [wanted.entrypoint] if wanted.entrypoint else None,
            "working_dir": wanted.working_directory,
        }
        definition = Definition("", wanted.image, settings, {}, {}, [], [], [], {}, [])
        if os.geteuid() != 0:
            resources.at_end(_restore_owner, engine, resources, definition, mounts, run)
        container = resources.start(definition, mounts=mounts)
        ended = relay(run, engine.logs(container, stream=True, follow=True), timeout)
        return replace(ended, code=engine.wait(container)["StatusCode"]) if ended.code == 0 else ended
    except ENGINE_ERRORS as error:
        raise reasons.action_did_not_run(explain(error)) from None


def _pull(engine: Engine, request: Request, run: Run, image: str) -> str:
    run.note(messages.fetching(image))
    try:
        return engine.image_id(image, login_for(request, image, {}))
    except ENGINE_ERRORS as error:
        raise image_not_pulled(image, explain(error)) from None


def _build(engine: Engine, resources: RunResources, run: Run, dockerfile: Path, timeout: float | None) -> str:
    """The name goes with the run. The layers stay, so that the next commit's build takes no time."""
    name, errors = f"firstbad-action-{secrets.token_hex(6)}", list[str]()
    resources.at_end(lambda: engine.remove_image(name, noprune=True))
    ended = relay(run, engine.build_output(dockerfile, name, errors.append), timeout)
    if errors or ended.code != 0:
        raise reasons.not_built(errors[0] if errors else None)
    return name


def _restore_owner(
    engine: Engine, resources: RunResources, action: Definition, mounts: Sequence[Volume], run: Run
) -> None:
    """The action ran as root, and we could not remove what it wrote. An image with no `sh` cannot help."""
    command = ["-c", OWNER_SCRIPT, "sh", *map(str, writable_folders(run))]
    config = resources.config(action, mounts=mounts, entrypoint=["sh"], command=command, user="0")
    container = engine.create_container_from_config(config)["Id"]
    try:
        engine.start(container)
        engine.wait(container)
    finally:
        engine.remove_container(container, force=True, v=True)
