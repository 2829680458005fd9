"""What a search has learnt about its actions, so that every commit is treated alike."""

from dataclasses import dataclass, field

from firstbad.errors import Unsupported


@dataclass(frozen=True)
class ActionHistory:
    has_root: bool = False  # Actions may change this machine, as they do a runner.
    # For an action that has a stand-in too, by `uses`: whether the real one worked when it was first tried.
    works: dict[str, bool] = field(default_factory=dict)
    missing_nodes: set[tuple[int, bool]] = field(
        default_factory=set
    )  # The version, and whether in a container.
    failed: dict[str, Unsupported] = field(default_factory=dict)  # By commit: a step made it untestable.
    notes: dict[str, None] = field(default_factory=dict)
