"""Put the files back as they were at a checkpoint."""

import argparse
from pathlib import Path

from firstbad.checkpoints.rewind import rewind, take_back, undo
from firstbad.checkpoints.store import opened
from firstbad.report.errors.cli import WrongUse
from firstbad.report.messages import cli as messages
from firstbad.report.messages.help import HELP


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help=HELP["rewind ID"])
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--only", action="store_true", help=HELP["rewind --only"])
    how.add_argument("--undo", action="store_true", help=HELP["rewind --undo"])


def main(args: argparse.Namespace) -> int:
    if args.undo == (args.id is not None):
        raise WrongUse.ID_OR_UNDO.error()
    with opened(Path.cwd()) as store:
        done = (
            undo(store) if args.undo else take_back(store, args.id) if args.only else rewind(store, args.id)
        )
        point = store.get(args.id) if args.only else done.target
    print((messages.TOOK_BACK if args.only else messages.REWOUND).format(point.id, point.headline))
    print(messages.restored(len(done.written), len(done.deleted), done.left_alone, done.saved.id, args.undo))
    return 0
