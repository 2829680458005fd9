"""`firstbad init --agent NAME [--remove]`."""

import shutil
from contextlib import suppress
from pathlib import Path

from firstbad.checkpoints import skill
from firstbad.checkpoints.agents import AGENTS, agent_named
from firstbad.checkpoints.settings import Settings
from firstbad.checkpoints.store import CheckpointStore, opened
from firstbad.checkpoints.turns import blame_now
from firstbad.errors import FirstbadError
from firstbad.report.messages.checkpoints import path_section


def install(folder: Path, agent: str, remove: bool) -> int:
    name = agent.strip().lower()
    agent_named(name)
    with opened(folder) as store:
        lines = _remove(store.worktree.root, name) if remove else _add(store, name)
    print("\n".join(lines))
    return 0


def _add(store: CheckpointStore, name: str) -> list[str]:
    agent, root = AGENTS[name], store.worktree.root
    added = Settings(root, name).add()
    lines = [f"{'Added the hooks to' if added else 'The hooks are already in'} {agent.settings}."]
    place = f"{agent.skills}/bisect"
    if skill.is_foreign(root / place):
        lines.append(f"Kept {place}, which differs from firstbad's skill. Move it and run again to get ours.")
    else:
        skill.copy_to(root / place)
        lines.append(f"The skill is in {place}.")
    # The first snapshot reads every file, which in a large tree could outlast a hook's time limit.
    point = store.record_if_changed(store.capture(), blame_now(store))
    store.save()
    lines.append(
        f"The files as they stand are checkpoint {point.id}.{path_section('Left out', point.left_out)}"
    )
    if not shutil.which("firstbad"):
        lines.append(f"`firstbad` is not on PATH. Put it there before you start {agent.title}.")
    if agent.advice:
        lines.append(agent.advice)
    lines.append("When a turn breaks something: firstbad run --checkpoints -- COMMAND")
    return lines


def _remove(root: Path, name: str) -> list[str]:
    agent = AGENTS[name]
    removed = Settings(root, name).remove()
    lines = [f"{'Removed the hooks from' if removed else 'There are no hooks of ours in'} {agent.settings}."]
    place = f"{agent.skills}/bisect"
    sharing = [
        other.title for key, other in AGENTS.items() if other.skills == agent.skills and _hooked(root, key)
    ]
    if sharing:
        lines.append(f"Kept {place}, which {' and '.join(sharing)} also uses.")
    elif skill.is_foreign(root / place):
        lines.append(f"Kept {place}, which differs from firstbad's skill.")
    elif (root / place).exists():
        skill.remove_from(root / place, root)
        lines.append(f"Removed {place}.")
    with suppress(OSError):
        (root / agent.settings).parent.rmdir()
    return lines


def _hooked(root: Path, name: str) -> bool:
    try:
        return Settings(root, name).has_hooks
    except FirstbadError:
        return True  # We cannot read it, so its hooks may have been added by hand.
