"""The program that starts a predicate again, with its installers sent to the filtering index.

Its arguments are the value of `--as-of` and the predicate's path. It edits nothing in the checkout.
"""

import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from firstbad.ecosystems import installers
from firstbad.ecosystems.indexes.server import FilteringIndex
from firstbad.ecosystems.installers.settings import InstallerSettings
from firstbad.git import history
from firstbad.git.repo import QuickRepo
from firstbad.packages import AsOf

STOP = 255


def main(date: str, predicate: str) -> int:
    tree, as_of, script = Path.cwd(), AsOf.parse(date), os.fsdecode(Path(predicate).read_bytes())
    repo = QuickRepo(tree, {})
    if as_of.of_commit:
        as_of = replace(as_of, time=history.commit_time(repo, "HEAD"))
    with FilteringIndex() as index, index.view(as_of) as view, tempfile.TemporaryDirectory() as folder:
        paths, private = history.list_files(repo, "HEAD"), Path(folder)
        settings = InstallerSettings(
            view, os.environ, tree, tree, paths, script, private, private, may_edit=False
        )
        env = {**os.environ, **installers.redirect(settings), "FIRSTBAD_AS_OF": date}
        (private / "script").write_bytes(os.fsencode(installers.redirected_text(settings, script)))
        return subprocess.call(["sh", "-c", '. "$1"', predicate, private / "script"], env=env)


if __name__ == "__main__":
    code = STOP  # Python's own exit code would read as a failing test.
    try:
        code = main(*sys.argv[1:])
    except Exception as error:
        print(error, file=sys.stderr)
    sys.exit(code)
