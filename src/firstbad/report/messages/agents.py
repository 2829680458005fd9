"""What `firstbad init --agent` says."""

from collections.abc import Mapping, Sequence

from firstbad.report.messages.checkpoints import path_section

HOOKS_ADDED = "Added the hooks to {}."
HOOKS_PRESENT = "The hooks are already in {}."
HOOKS_REMOVED = "Removed the hooks from {}."
HOOKS_ABSENT = "There are no hooks of ours in {}."
SKILL_PRESENT = "The skill is in {}."
SKILL_REMOVED = "Removed {}."
SKILL_LINKED = "Kept {}, which links to files elsewhere."
SKILL_DIFFERS = "Kept {}, which differs from firstbad's skill."
SKILL_NOT_REPLACED = f"{SKILL_DIFFERS} Move it and run again to get ours."


def skill_shared(place: str, agents: Sequence[str]) -> str:
    return f"Kept {place}, which {' and '.join(agents)} also uses."


def first_checkpoint(name: str, left_out: Mapping[str, str]) -> str:
    return f"The files as they stand are checkpoint {name}.{path_section('Left out', left_out)}"


def next_steps(agent: str, on_path: bool, needs_approval: bool) -> list[str]:
    lines = [] if on_path else [f"`firstbad` is not on PATH. Put it there before you start {agent}."]
    if needs_approval:
        lines.append(f"{agent} runs a new hook only after you approve it: type /hooks there.")
    return [*lines, "When a turn breaks something: firstbad run --checkpoints -- COMMAND"]
