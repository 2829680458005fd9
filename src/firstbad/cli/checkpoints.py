"""List the checkpoints, oldest first."""

import argparse
import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from firstbad.checkpoints.log import Checkpoint
from firstbad.checkpoints.store import CheckpointStore
from firstbad.git.snapshots import Worktree
from firstbad.model import short
from firstbad.report.messages import cli as messages
from firstbad.report.messages.checkpoints import path_section
from firstbad.report.messages.help import HELP


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help=HELP["checkpoints --json"])


def main(args: argparse.Namespace) -> int:
    store = CheckpointStore(Worktree(Path.cwd()))
    print(json.dumps(list(map(_as_json, store.log.checkpoints)), indent=2) if args.json else _table(store))
    return 0


def _as_json(point: Checkpoint) -> dict[str, Any]:
    return {
        "id": point.id,
        "label": point.full_label,
        "sha": point.sha,
        "time": datetime.fromtimestamp(point.time, UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "kind": point.kind,
        "agent": point.agent or None,
        "uncertain": point.uncertain,
        "left_out": [{"path": path, "reason": reason} for path, reason in point.left_out.items()],
    }


def _table(store: CheckpointStore) -> str:
    last = store.last
    if last is None:
        return messages.NO_CHECKPOINTS
    current = {point.id for point in store.lineage(last)}
    rows = [
        f"{point.id:>{len(last.id)}}  {datetime.fromtimestamp(point.time):%Y-%m-%d %H:%M}  {short(point.sha)}  "
        f"{point.agent or '-':6}  {point.headline}{'' if point.id in current else messages.REWOUND_MARK}"
        for point in store.log.checkpoints
    ]
    return "\n".join(rows) + path_section(messages.LEFT_OUT_OF.format(last.id), last.left_out)
