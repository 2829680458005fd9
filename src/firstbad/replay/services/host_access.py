"""What a job's containers get of this machine: the run's folders, the engine's socket, and a login."""

import os
from collections.abc import Mapping
from pathlib import Path

from firstbad.git.repo import Repo
from firstbad.replay.services.definition import Volume
from firstbad.replay.services.engine import engine_host
from firstbad.replay.services.own_container import OwnContainer
from firstbad.request import Request
from firstbad.sandbox.interfaces import Run

_SOCKET = "/var/run/docker.sock"


def writable_folders(run: Run) -> list[Path]:
    return [run.state, run.tree.parent, run.temp]


def run_mounts(request: Request, run: Run, own: OwnContainer) -> list[Volume]:
    """Each under its own name, so that paths and links mean the same inside."""
    writable = writable_folders(run)
    return [
        Volume(own.host_path(folder), str(folder), read_only=folder not in writable)
        for folder in (*writable, run.cache, *_git_objects(request, run))
    ]


def socket_mount(request: Request, own: OwnContainer) -> list[Volume]:
    """The runner always mounts it. It gives root on the host, so here only where steps have `sudo`."""
    if not request.may_sudo:
        return []
    return [Volume(_SOCKET if own.mounts else engine_host().removeprefix("unix://"), _SOCKET)]


def login_for(request: Request, image: str, credentials: Mapping[str, str]) -> Mapping[str, str]:
    """Like the runner, pull from GitHub's own registry with the job's token. Only the engine sees it."""
    host = os.environ.get("FIRSTBAD_GITHUB_REGISTRY", "").lower()
    if credentials or not (request.registry_token and host and image.lower().startswith(f"{host}/")):
        return credentials
    return {"username": "x-access-token", "password": request.registry_token}


def _git_objects(request: Request, run: Run) -> list[Path]:
    """A scratch tree borrows its history. Tested code can edit the file that says from where."""
    alternates = run.tree / ".git/objects/info/alternates"
    if not alternates.is_file():
        return []
    store = Path(os.fsdecode(alternates.read_bytes()).strip()).resolve()
    if store.name != "objects" or store.parent.parent != run.cache.parent:
        return []
    return [store, Repo(request.folder).common_dir / "objects"]
