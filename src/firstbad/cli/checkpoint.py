"""Record the working tree as a checkpoint."""

import argparse
from pathlib import Path

from firstbad.checkpoints.store import opened
from firstbad.checkpoints.turns import record_by_hand
from firstbad.report.messages.checkpoints import clean_label, path_section


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-m", "--message", default="", metavar="LABEL", help="Names the work done since the last checkpoint."
    )


def main(args: argparse.Namespace) -> int:
    with opened(Path.cwd()) as store:
        point = record_by_hand(store, clean_label(args.message))
    print(f"Checkpoint {point.id}: {point.headline}{path_section('Left out', point.left_out)}")
    return 0
