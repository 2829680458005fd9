"""Lets a job's `git fetch` work in a scratch tree, which has the whole history and no credentials."""

import shlex

from firstbad.replay.toolchains.launchers import write_script
from firstbad.replay.toolchains.preinstalled import calls
from firstbad.replay.toolchains.setup_step import WINDOWS, Provided, SetupStep

# Where the origin does not let us in, the tree's own branches and tags stand for its.
_GIT = """[ "$1" = fetch ] || exec "$git" "$@"
if [ "$("$git" rev-parse --is-shallow-repository)" = false ]; then
  for word; do shift; [ "$word" = --unshallow ] || set -- "$@" "$word"; done
fi
GIT_TERMINAL_PROMPT=0 "$git" "$@" && exit 0
code=$?
origin=$("$git" config remote.origin.url) || exit $code
exec "$git" -c "url.$("$git" rev-parse --absolute-git-dir).insteadOf=$origin" "$@" --no-prune"""


def provide_fetch(step: SetupStep, script: str) -> Provided:
    if WINDOWS or not calls(script, r"git\s+fetch") or not (git := step.which("git")):
        return Provided()
    folder = step.private_folder("git")
    write_script(folder / "git", f"git={shlex.quote(git)}\n{_GIT}")
    return Provided((str(folder),))
