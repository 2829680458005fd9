"""How checkpoints and their files are named for people."""

from collections.abc import Mapping

from firstbad.checkpoints.log import Checkpoint, clean_label, one_line

SHOWN_PATHS = 10


def full_label(point: Checkpoint) -> str:
    """With every prompt that may have made the change."""
    return "".join([point.label, *(f" (or, at the same time: {rival})" for rival in point.rivals)])


def headline(point: Checkpoint) -> str:
    return one_line(point.label) + (" (uncertain)" if point.uncertain else "")


def path_lines(reasons: Mapping[str, str]) -> list[str]:
    lines = [f"{one_line(clean_label(path), 200)} ({reason})" for path, reason in reasons.items()]
    hidden = len(lines) - SHOWN_PATHS
    return [*lines[:SHOWN_PATHS], f"and {hidden:,} more"] if hidden > 1 else lines


def path_section(title: str, reasons: Mapping[str, str]) -> str:
    """Lines to append to a message; empty when there are no paths."""
    return "\n  ".join([f"\n{title}:", *path_lines(reasons)]) if reasons else ""
