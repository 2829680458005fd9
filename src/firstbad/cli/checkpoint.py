"""Record the working tree as a checkpoint."""

import argparse
from pathlib import Path

from firstbad.checkpoints.store import opened
from firstbad.checkpoints.turns import record_by_hand
from firstbad.report.messages import cli as messages
from firstbad.report.messages.checkpoints import clean_label
from firstbad.report.messages.help import HELP


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-m", "--message", default="", metavar="LABEL", help=HELP["checkpoint --message"])


def main(args: argparse.Namespace) -> int:
    with opened(Path.cwd()) as store:
        point = record_by_hand(store, clean_label(args.message))
    print(messages.recorded(point.id, point.headline, point.left_out))
    return 0
