"""The program with which a predicate reads a step's script, and the files that it calls, before it runs them.

Its argument is the script's file. It exits with 0 only when nothing there is known to publish.
"""

import os
import sys
from pathlib import Path

from firstbad.report.messages.runs import would_publish
from firstbad.workflow.steps.as_run import publishing_as_run


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


if __name__ == "__main__":
    # The shell's own name for the folder, as the job's variables have it.
    script, cwd = os.fsdecode(Path(sys.argv[1]).read_bytes()), Path(os.environ.get("PWD") or Path.cwd())
    if found := publishing_as_run(script, cwd, os.environ, _read):
        sys.exit(would_publish(found.what, found.file))
