"""The predicate: the check as a script of its own, which `git bisect run` accepts."""

import shlex
from pathlib import Path

from firstbad.folders import write_atomically
from firstbad.judges.settings import JudgeSettings
from firstbad.model import Failure
from firstbad.predicate import bodies
from firstbad.predicate.repeats import Repeats
from firstbad.request import CommandCheck, Request
from firstbad.sandbox.interfaces import Executor
from firstbad.sandbox.overlay import Overlay

FILE_NAME = "predicate.sh"

_START = """\
#!/bin/sh
# Written by firstbad. Run it in a checkout, or with `git bisect run`.
# It exits with 0 when the check passes, 1 when it fails, and 125 when this commit cannot be tested.
here=$(cd "$(dirname "$0")" && pwd)
cd "$(git rev-parse --show-toplevel)" || exit 255
FIRSTBAD_SHA=$(git rev-parse HEAD)
spare=$(mktemp -d) || exit 255
# Python's bytecode cannot tell apart two commits that are checked out within a second.
PYTHONPYCACHEPREFIX="$spare/bytecode"
export here FIRSTBAD_SHA PYTHONPYCACHEPREFIX
trap 'exit 130' INT TERM
"""

# Only while bisecting, when nobody is at work in the checkout, and never a path that was there before.
_NOTE_UNTRACKED = """\
git -c core.quotePath=false ls-files --others --directory >"$spare/before" || { rm -rf "$spare"; exit 255; }
"""
_REMOVE_BUILT = """\
# What this run built and git ignores would be stale at the next commit.
if [ -s "$(git rev-parse --git-path BISECT_START)" ]; then
  git -c core.quotePath=false ls-files --others --ignored --exclude-standard --directory |
    while IFS= read -r built; do
      awk 'index($0, built) == 1 || index(built, $0) == 1 { exit 1 }' built="$built" "$spare/before" &&
        rm -rf "./$built"
    done
fi
"""

_OVERLAY = """\
overlaid() {{ for file in {paths}; do "$1" "$file"; done; }}
lay() {{
  mkdir -p "$(dirname "$spare/own/$1")" "$(dirname "./$1")"
  if [ -e "./$1" ]; then mv "./$1" "$spare/own/$1"; fi
  cp "$here/{folder}/$1" "./$1"
}}
put_back() {{
  rm -f "./$1"
  if [ -e "$spare/own/$1" ]; then mv "$spare/own/$1" "./$1"; fi
}}
overlaid lay
trap 'overlaid put_back; rm -rf "$spare"' EXIT
"""


def write(
    out: Path,
    request: Request,
    executor: Executor,
    overlay: Overlay,
    failure: Failure,
    settings: JudgeSettings,
    repeats: Repeats,
) -> bool:
    """False when there can be no predicate: a replayed job's script would time its set-up too."""
    options = request.options
    if options.wall_time and not isinstance(request.check, CommandCheck):
        return False
    body = bodies.body(request, executor, failure, settings, repeats)
    parts = [_START]
    for name in options.env:  # The values may be secrets, so they are not stored.
        parts.append(
            f'[ -n "${{{name}+set}}" ] || {{ echo "Set {name} first." >&2; rmdir "$spare"; exit 255; }}\n'
        )
    parts.append(_NOTE_UNTRACKED)
    if overlay.paths:
        folder = f"overlay-{overlay.digest[:12]}"  # Named by its content, so it holds nothing else.
        for name in overlay.paths:
            source, copy = overlay.folder / name, out / folder / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(copy, source.read_bytes(), source.stat().st_mode & 0o777)
        parts.append(_OVERLAY.format(paths=shlex.join(overlay.paths), folder=folder))
    else:
        parts.append("trap 'rm -rf \"$spare\"' EXIT\n")
    if options.reset:
        parts.append(f"(\n{options.reset}\n) || exit 125\n")
    untestable = "125" if failure.missing_command else "125 | 126 | 127"
    if options.timeout and not (options.flaky or options.measures):  # Those bodies are loops of many runs.
        limit = f"$(command -v timeout >/dev/null && echo timeout {options.timeout:g})"
        body = f'{limit} sh -c {shlex.quote(body)} "$0"'
        untestable += "" if failure.timed_out else " | 124"
    parts += [f"(\n{body}\n)\ncode=$?\n", _REMOVE_BUILT]
    parts.append(f"case $code in\n  0) exit 0 ;;\n  {untestable}) exit 125 ;;\n  *) exit 1 ;;\nesac\n")
    write_atomically(out / FILE_NAME, "".join(parts).encode(errors="surrogateescape"), 0o755)
    return True
