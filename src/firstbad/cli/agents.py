"""`firstbad init --agent NAME [--remove]`."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from firstbad.checkpoints import skill
from firstbad.checkpoints.agents import AGENTS, agent_named
from firstbad.checkpoints.settings import AgentSettings
from firstbad.checkpoints.store import CheckpointStore, opened
from firstbad.checkpoints.turns import blame_now
from firstbad.errors import FirstbadError
from firstbad.git.snapshots import Worktree
from firstbad.report.messages import agents as messages


def install(folder: Path, agent: str, remove: bool) -> int:
    name = agent.strip().lower()
    place = f"{agent_named(name).skills}/bisect"
    with opened(folder) as store:
        lines = _remove(store.worktree, name, place) if remove else _add(store, name, place)
    print("\n".join(lines))
    return 0


def _add(store: CheckpointStore, name: str, place: str) -> list[str]:
    agent, root = AGENTS[name], store.worktree.root
    settings = AgentSettings(root, name)
    for path in _with_folders(agent.settings, *_skill_paths(place)):
        is_blank = path == Path(agent.settings) and (root / path).exists() and settings.is_blank
        if is_blank or ((root / path).is_dir() and not os.listdir(root / path)):
            _users_mark(store.worktree, path).touch()
    lines = [(messages.HOOKS_ADDED if settings.add() else messages.HOOKS_PRESENT).format(agent.settings)]
    if skill.is_foreign(root / place):
        lines.append(messages.SKILL_NOT_REPLACED.format(place))
    else:
        skill.copy_to(root / place)
        lines.append(messages.SKILL_PRESENT.format(place))
    # The first snapshot reads every file, which in a large tree could outlast a hook's time limit.
    point = store.record_if_changed(blame_now(store))
    store.save()
    lines.append(messages.first_checkpoint(point.id, point.left_out))
    return lines + messages.next_steps(agent.title, bool(shutil.which("firstbad")), agent.needs_approval)


def _remove(worktree: Worktree, name: str, place: str) -> list[str]:
    agent, root = AGENTS[name], worktree.root
    settings = AgentSettings(root, name)
    removed = settings.remove()
    lines = [(messages.HOOKS_REMOVED if removed else messages.HOOKS_ABSENT).format(agent.settings)]
    files = [agent.settings] if removed and settings.is_blank else []
    sharing = [
        other.title
        for key, other in AGENTS.items()
        if (root / other.skills).resolve() == (root / agent.skills).resolve() and _is_hooked(root, key)
    ]
    if sharing:
        lines.append(messages.skill_shared(place, sharing))
    elif skill.is_foreign(root / place):
        lines.append(messages.SKILL_DIFFERS.format(place))
    elif skill.is_linked(root / place):
        lines.append(messages.SKILL_LINKED.format(place))
    elif present := [path for path in _skill_paths(place) if (root / path).exists()]:
        files += present
        lines.append(messages.SKILL_REMOVED.format(place))
    for path in _with_folders(*files):
        if (root / path).is_symlink() or _users_mark(worktree, path).exists():
            continue
        if (root / path).is_dir():
            with suppress(OSError):
                (root / path).rmdir()
        else:
            (root / path).unlink()
    return lines


def _is_hooked(root: Path, name: str) -> bool:
    try:
        return AgentSettings(root, name).has_hooks
    except FirstbadError:
        return True  # We cannot read it, so its hooks may have been added by hand.


def _skill_paths(place: str) -> list[str]:
    return [f"{place}/{name.as_posix()}" for name in skill.skill_files()]


def _with_folders(*files: str) -> list[Path]:
    """Each path comes before the folders above it."""
    return sorted({path for file in map(Path, files) for path in (file, *file.parents[:-1])}, reverse=True)


def _users_mark(worktree: Worktree, path: Path) -> Path:
    """Says that the path was there, and empty, before we filled it. Being empty again, it would look like ours."""
    return worktree.home / f"users-{quote(path.as_posix(), safe='')}"
