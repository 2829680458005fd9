"""Put the files back as they were at a checkpoint."""

import argparse
from pathlib import Path

from firstbad.checkpoints.rewind import rewind, take_back, undo
from firstbad.checkpoints.store import opened
from firstbad.errors import FirstbadError
from firstbad.model import counted
from firstbad.report.messages.checkpoints import path_section


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "id", nargs="?", metavar="ID", help="A checkpoint, as `firstbad checkpoints` lists it."
    )
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--only", action="store_true", help="Take back that checkpoint alone; keep later work.")
    how.add_argument("--undo", action="store_true", help="Take back the last rewind.")


def main(args: argparse.Namespace) -> int:
    if args.undo == (args.id is not None):
        raise FirstbadError(
            "`rewind` takes a checkpoint's id or `--undo`.", "`firstbad checkpoints` lists the ids."
        )
    with opened(Path.cwd()) as store:
        done = (
            undo(store) if args.undo else take_back(store, args.id) if args.only else rewind(store, args.id)
        )
        point = store.get(args.id) if args.only else done.target
    back = f"firstbad rewind {done.saved.id if args.undo else '--undo'}"
    print(
        f"{'Took back' if args.only else 'Rewound to'} checkpoint {point.id}: {point.headline}\n"
        f"{counted(len(done.written), 'file')} written, {len(done.deleted):,} deleted."
        f"{path_section('Left as they are', done.left_alone)}\n"
        f"The files as they were are checkpoint {done.saved.id}: `{back}` brings them back."
    )
    return 0
