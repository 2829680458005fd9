"""`cargo test`, plain and quiet."""

import re
from collections.abc import Sequence

from firstbad.frameworks.common import rust
from firstbad.frameworks.common.framework import Framework
from firstbad.frameworks.common.ids import Case
from firstbad.frameworks.common.injection import (
    RECORD_NARROWED,
    Injection,
    Selection,
    shims,
)
from firstbad.frameworks.common.results import Results
from firstbad.model import TestState

_BINARY = re.compile(r" +Running .*[/\\](\w{1,100})-[0-9a-f]{16}(?:\.exe)?[)`]?")
_STARTED = re.compile(r"test (\S.*?) \.\.\.(?: |$)")
_QUIET_FAILURE = re.compile(r"(\S.*) --- FAILED")
_OUTPUT = re.compile(r"---- (.+) stdout ----")
# A documentation test's line number changes from commit to commit.
_NOTES = re.compile(r" \(line \d+\)| - (?:should panic|compile fail|compile)$")
_STATES = {"ok": TestState.PASSED, "FAILED": TestState.FAILED, "ignored": TestState.SKIPPED}


def read(lines: Sequence[str]) -> Results:
    results = Results()
    crate = running = ""
    in_binary = in_list = False
    detail: list[str] = []
    for line in lines:
        if binary := _BINARY.match(line):
            crate = binary[1]
        elif re.fullmatch(r"running \d+ tests?", line):
            in_binary, running = True, ""
        elif line.startswith("test result: "):
            crate, in_binary, in_list, detail = "", False, False, []
        elif not in_binary:
            continue
        elif line in ("failures:", "successes:"):
            in_list, detail = line == "failures:", []
        elif output := _OUTPUT.fullmatch(line):
            in_list, detail = False, results.details.setdefault(_id(crate, output[1]), [])
        elif (in_list and line.startswith("    ")) or _QUIET_FAILURE.fullmatch(line):
            results.fail(_id(crate, line.strip().removesuffix(" --- FAILED")))
        else:
            detail.append(line)
            running = _progress(results, crate, running, line)
    return results


def _progress(results: Results, crate: str, running: str, line: str) -> str:
    """With `--nocapture`, a test's own output stands between its name and its result."""
    if started := _STARTED.match(line):
        running, line = _id(crate, started[1]), line[started.end() :]
    state = _STATES.get(line.partition(",")[0])
    if running and state:
        results.add(running, state)
        return ""
    return running


def _id(crate: str, name: str) -> str:
    bare = _NOTES.sub("", name)
    return bare if " (line " in name or not crate else f"{crate} {bare}"


def _split(test: str) -> Case:
    file, is_doc_test, item = test.partition(" - ")
    return Case(file, (), item) if is_doc_test else rust.split(test)


def _inject(selection: Selection) -> Injection:
    names = rust.filters(selection)
    body = f"""case "${{1-}} ${{2-}} " in "test "* | "t "* | +*" test ")
  ours=--no-fail-fast dashes=-- exact=
  for word; do
    shift
    case $word in
      -q | --quiet | --no-fail-fast) ;;
      --) set -- "$@" $ours --; ours= dashes= ;;
      --exact) set -- "$@" "$word"; exact=yes ;;
      *) set -- "$@" "$word" ;;
    esac
  done
  set -- "$@" $ours
  export CARGO_TERM_QUIET=false
  {f'[ "$exact" ] || {{ set -- "$@" $dashes {names}; {RECORD_NARROWED}; }}' if names else ":"}
esac"""
    return Injection(shims=shims(body, "cargo"))


FRAMEWORK = Framework(
    name="cargo",
    rank=60,
    read=read,
    symptom=rust.symptom,
    split=_split,
    layout=rust.LAYOUT,
    claims=lambda test, source: bool(re.match(r"[\w-]+ \w+::", test)),
    inject=_inject,
)
