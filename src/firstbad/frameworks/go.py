"""`go test`: plain, with `-v` and with `-json`."""

import json
import os
import re
import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from posixpath import dirname

from firstbad.frameworks.common.framework import Framework
from firstbad.frameworks.common.ids import split_names
from firstbad.frameworks.common.injection import (
    MAX_NAMES,
    RECORD_NARROWED,
    Injection,
    Selection,
    shims,
)
from firstbad.frameworks.common.layout import SourceLayout
from firstbad.frameworks.common.results import Results
from firstbad.frameworks.common.symptoms import PANIC, TEARDOWN, TIMEOUT, symptom_of
from firstbad.model import Symptom, TestState
from firstbad.text import decode

_STATES = {"PASS": TestState.PASSED, "FAIL": TestState.FAILED, "SKIP": TestState.SKIPPED}
# Not anchored: a test may print something that does not end its line.
_RESULT = re.compile(r"--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$")
_RUNNING = re.compile(r"=== (?:RUN|CONT|NAME) +(\S+)")
_PACKAGE = re.compile(r"(ok|FAIL)\s+(\S{1,300})\s+([\d.]+s|\(cached\)|\[(?:build|setup) failed\])")
_NO_TESTS = re.compile(r"\[no tests to run\]")
_LOGGED = re.compile(
    r"(?:\s+\S+\.go:\d+|\S+\.go:\d+:\d+):(.*)| {8}(?!\s*(?:Error Trace|Test):|\s*\S+\.go:\d+$)(.*)"
)
_STILL_RUNNING = re.compile(r"\s+(\S+) \([\w.]+s\)")
_TIMED_OUT = "panic: test timed out after "


def read(lines: Sequence[str]) -> Results:
    results = Results()
    outcomes: list[tuple[str, TestState]] = []
    said: dict[str, list[str]] = {}
    compiler: list[str] = []
    current, own = "", 0  # The package's own lines start at `compiler[own]`.
    for line in _without_json(lines):
        if result := _RESULT.search(line):
            current = result[2]
            outcomes.append((current, _STATES[result[1]]))
        elif running := _RUNNING.match(line):
            current = running[1]
        elif package := _PACKAGE.match(line):
            if package[3].startswith("["):
                results.fail(package[2]).extend(compiler[-40:])
            elif package[1] == "ok" and not outcomes and not _NO_TESTS.search(line):
                results.unfailed.add(package[2])
            elif package[1] == "FAIL":
                printed = [*compiler[own:], *(one for lines in said.values() for one in lines)]
                hung = _timed_out(printed)
                outcomes += [(name, TestState.FAILED) for name in hung]
                said |= dict.fromkeys(hung, [one for one in printed if one.startswith(_TIMED_OUT)][:1])
                # TestMain, an exit or a panic.
                if all(state is not TestState.FAILED for _, state in outcomes):
                    results.fail(package[2]).extend(printed)
                    results.phases[package[2]] = TEARDOWN if "PASS" in printed else ""
            _close(results, package[2], outcomes, said)
            outcomes, said, current, own = [], {}, "", len(compiler)
        elif line.startswith("?") and line.endswith("[no test files]"):
            results.clean.update(line.split()[1:2])
        elif line != "FAIL" and not line.startswith("=== "):
            (said.setdefault(current, []) if current else compiler).append(line)
    return results


def _timed_out(lines: list[str]) -> list[str]:
    """The tests that were running at the time limit. Go names them since 1.20."""
    start = next((at for at, line in enumerate(lines) if line.startswith(_TIMED_OUT)), len(lines))
    running = takewhile(bool, map(_STILL_RUNNING.fullmatch, lines[start + 2 :]))
    return [found[1] for found in running if found]


def _close(
    results: Results, package: str, outcomes: list[tuple[str, TestState]], said: dict[str, list[str]]
) -> None:
    for name, state in outcomes:
        results.add(f"{package}::{name}", state)
        if state is TestState.FAILED:
            results.fail(f"{package}::{name}").extend(said.pop(name, ()))
            parent = name.rpartition("/")[0]
            results.groups.update(
                f"{package}::{outer}" for outer in (parent, name.partition("/")[0]) if parent
            )
        else:  # Only `-v` prints these, and then it prints every subtest.
            results.listed.add(package)


def _without_json(lines: Sequence[str]) -> Iterator[str]:
    """Events of different packages interleave, so hold each package's output until it ends."""
    held: dict[str, list[str]] = {}
    for line in lines:
        try:
            event = json.loads(line) if line.startswith('{"') and '"Action":' in line else None
        except (ValueError, RecursionError):
            continue
        if not isinstance(event, dict):
            yield line
        elif "Package" not in event:
            yield str(event.get("Output", "")).rstrip()
        elif "Output" in event:
            held.setdefault(str(event["Package"]), []).append(str(event["Output"]))
        elif "Test" not in event and event.get("Action") in ("pass", "fail", "skip"):
            yield from "".join(held.pop(str(event["Package"]), ())).splitlines()


def _symptom(lines: Sequence[str]) -> Symptom:
    """What a test prints for itself lands elsewhere without `-v`, so only what it logs counts."""
    if panic := next((line for line in lines if line.startswith(("panic: ", "fatal error: "))), ""):
        message = panic.partition(": ")[2].partition(" [recovered")[0]
        return Symptom(TIMEOUT) if panic.startswith(_TIMED_OUT) else symptom_of(PANIC, [message])
    return symptom_of("", (found[1] or found[2] or "" for found in map(_LOGGED.match, lines) if found))


def _fit_package(place: str, path: str) -> int:
    pairs = zip(reversed(place.split("/")), reversed(dirname(path).split("/")), strict=False)
    shared = next((at for at, (ours, theirs) in enumerate(pairs) if ours != theirs), place.count("/") + 1)
    return (dirname(path) == "") + 2 * min(shared, path.count("/"))


def _inject(selection: Selection) -> Injection:
    flags = "-count=1 -test.v=true"
    names = sorted({test.case.name for test in selection.tests})
    packages = sorted({"" if test.moved else test.case.place for test in selection.tests})
    narrow = selection.narrow and len(names) + len(packages) <= MAX_NAMES
    by_name = narrow and all(re.fullmatch(r"\w+", name) for name in names)
    by_package = narrow and all(re.fullmatch(r"\w[\w./~+-]*", package) for package in packages)
    if by_name:  # `go generate` has a `-run` too, so use the long spelling.
        flags += f" -test.run=^({'|'.join(names)})$"
    everything = f"{shlex.join(packages)}; {RECORD_NARROWED}" if by_package else '"$word"'
    body = f"""if [ "${{1-}}" = test ]; then
  export GOFLAGS="${{GOFLAGS-}} "{shlex.quote(flags)}
  {RECORD_NARROWED if by_name else ":"}
  for word; do
    shift
    case $word in
      -failfast | --failfast) ;;
      ./...) if [ "$last" = -coverpkg ]; then set -- "$@" "$word"; else set -- "$@" {everything}; fi ;;
      *) set -- "$@" "$word" ;;
    esac
    last=$word
  done
fi"""
    return Injection(shims=shims(body, "go"), appended={"GOFLAGS": flags})


def _cache_switches(env: Mapping[str, str]) -> dict[str, str]:
    return {"GOFLAGS": f"{env.get('GOFLAGS') or _saved_flags(env)} -count=1".strip()}


def _saved_flags(env: Mapping[str, str]) -> str:
    """What `go env -w` stored, which setting the variable would hide."""
    home = Path(env.get("HOME", ""))
    settings = env.get("APPDATA") if os.name == "nt" else env.get("XDG_CONFIG_HOME") or home / ".config"
    if sys.platform == "darwin":
        settings = home / "Library/Application Support"
    file = Path(env.get("GOENV") or Path(settings or "", "go", "env"))
    try:
        lines = decode(file.read_bytes()).splitlines() if file.is_file() else []
    except OSError:
        return ""
    return next((line.removeprefix("GOFLAGS=") for line in lines if line.startswith("GOFLAGS=")), "")


FRAMEWORK = Framework(
    name="go",
    rank=50,
    read=read,
    symptom=_symptom,
    split=lambda test: split_names(test, "/"),
    layout=SourceLayout(("_test.go",), r"(?m)^func NAME\(", _fit_package, place_is_file=False),
    claims=lambda test, source: test.partition("::")[2].startswith(("Test", "Example", "Fuzz")),
    inject=_inject,
    cache_switches=_cache_switches,
)
