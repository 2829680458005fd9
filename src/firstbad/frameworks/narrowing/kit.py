"""The files and variables that carry our wishes to a test runner, however deep in scripts it starts.

Test ids travel as JSON, or as quoted words that a pattern has vouched for. They never become shell text.
"""

import json
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from firstbad.frameworks.ids import JAVASCRIPT, Case

FOLDER = "\0"  # In a variable's value: the folder that the kit is written to.
MAX_NAMES = 200  # More than this would strain a command line.
_PYTHONS = ("python", "python3", "pytest", "py.test", "coverage", "uv", "poetry", "pdm", "pipenv")
_LIST_PASSES = "-rfEp"  # For a pytest that our plugin does not reach.

# A shim leaves PATH first, so that a version manager's own shim cannot find its way back to ours.
_SHIM = """#!/bin/sh
bin=${{0%/*}} rest=:$PATH:
kit=${{bin%/*}}
case $rest in *":$bin:"*) rest=${{rest%%":$bin:"*}}:${{rest#*":$bin:"}} ;; *) exit 127 ;; esac
rest=${{rest#:}}
PATH=${{rest%:}}
{body}
exec "${{0##*/}}" "$@"
"""
_KEEP_PYTHONPATH = """case :${PYTHONPATH-}: in
  *":$kit:"*) ;;
  *) export PYTHONPATH="$kit${PYTHONPATH:+:$PYTHONPATH}" ;;
esac"""
_NOTE_NARROWING = 'echo narrowed >"$kit/shim.record"'


class Wanted(NamedTuple):
    id: str
    case: Case
    files: tuple[str, ...] = ()  # Where it may be in this tree; empty when that is unknown.


@dataclass(frozen=True)
class Kit:
    files: Mapping[str, str] = field(default_factory=dict)
    shims: Mapping[str, str] = field(default_factory=dict)  # Scripts that stand in for programs on PATH.
    prepended: Mapping[str, str] = field(default_factory=dict)  # To lists of folders.
    appended: Mapping[str, str] = field(default_factory=dict)  # To lists of options.


def kit_for(runner: str | None, wanted: Sequence[Wanted], narrow: bool, root: str) -> Kit:
    """Makes a runner list its passes and go on after a failure. The wanted files are counted from `root`."""
    cases = [{"id": one.id, **one.case._asdict(), "files": one.files} for one in wanted]
    files = _wishes(runner, thorough=True, narrow=narrow, root=root, cases=cases)
    if runner in ("pytest", "unittest"):
        return Kit(
            files | _python_hooks(runner) | _hooks("sitecustomize.py"),
            dict.fromkeys(_PYTHONS, _SHIM.format(body=_KEEP_PYTHONPATH)),
            {"PYTHONPATH": FOLDER},
            {"PYTEST_ADDOPTS": _LIST_PASSES} if runner == "pytest" else {},
        )
    if runner in JAVASCRIPT:
        preload = {"NODE_OPTIONS": f'--require "{FOLDER}/firstbad_node.cjs"'}
        return Kit({**files, **_hooks("firstbad_node.cjs")}, appended=preload)
    if runner == "go":
        return _go([one.case for one in wanted], narrow)
    if runner == "cargo":
        return _cargo([one.case for one in wanted], narrow)
    return _maven(wanted, narrow) if wanted else Kit()


def listening_kit() -> Kit:
    """Changes nothing about a pytest run, but learns the exact ids whatever its output options."""
    files = _wishes("pytest", thorough=False, narrow=False, root="", cases=[])
    return Kit(files | _python_hooks("pytest"), prepended={"PYTHONPATH": FOLDER})


def _wishes(runner: str | None, **wishes: object) -> dict[str, str]:
    return {"wanted.json": json.dumps({"runner": runner, "options": _LIST_PASSES, **wishes})}


def _python_hooks(runner: str) -> dict[str, str]:
    files = _hooks("firstbad_hunt.py", f"firstbad_{runner}.py")
    if runner == "pytest":  # Found by its entry point, the plugin is simply missed when PYTHONPATH is reset.
        about = "firstbad_hook-1.dist-info"
        files[f"{about}/METADATA"] = "Metadata-Version: 2.1\nName: firstbad-hook\nVersion: 1\n"
        files[f"{about}/entry_points.txt"] = "[pytest11]\nfirstbad = firstbad_pytest\n"
    return files


def _go(cases: Sequence[Case], narrow: bool) -> Kit:
    flags = "-count=1 -test.v=true"
    names = sorted({case.name for case in cases})
    packages = sorted({case.place for case in cases})
    narrow = narrow and len(names) + len(packages) <= MAX_NAMES
    by_name = narrow and all(re.fullmatch(r"\w+", name) for name in names)
    by_package = narrow and all(re.fullmatch(r"\w[\w./~+-]*", package) for package in packages)
    if by_name:  # `go generate` has a `-run` too, so use the long spelling.
        flags += f" -test.run=^({'|'.join(names)})$"
    everything = f"{shlex.join(packages)}; {_NOTE_NARROWING}" if by_package else '"$word"'
    body = f"""if [ "${{1-}}" = test ]; then
  export GOFLAGS="${{GOFLAGS-}} "{shlex.quote(flags)}
  {_NOTE_NARROWING if by_name else ":"}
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
    return Kit(shims={"go": _SHIM.format(body=body)}, appended={"GOFLAGS": flags})


def _cargo(cases: Sequence[Case], narrow: bool) -> Kit:
    # Bare names, not whole paths, so that a test is still run after its module has moved.
    names = sorted({case.name.rpartition("::")[2] for case in cases})
    narrow = narrow and len(names) <= MAX_NAMES and all(re.fullmatch(r"\w+", name) for name in names)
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
  {f'[ "$exact" ] || {{ set -- "$@" $dashes {shlex.join(names)}; {_NOTE_NARROWING}; }}' if narrow else ":"}
esac"""
    return Kit(shims={"cargo": _SHIM.format(body=body)})


def _maven(wanted: Sequence[Wanted], narrow: bool) -> Kit:
    flags = "-Dmaven.test.failure.ignore=true"  # Or a failure in one module keeps later ones from running.
    chosen = sorted({f"{Path(file).stem}*#{one.case.name}*" for one in wanted for file in one.files})
    plain = all(re.fullmatch(r"\w+\*#\w+\*", one) for one in chosen) and all(one.files for one in wanted)
    # `-Dtest` would run an integration test in the wrong phase, before what it needs has started.
    integration = any(re.match(r"IT|\w*IT(Case)?\*", one) for one in chosen)
    if narrow and plain and not integration and len(chosen) <= MAX_NAMES:
        flags += f" -Dtest={','.join(chosen)} -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false"
    return Kit(appended={"MAVEN_OPTS": flags})


@cache
def _hook(name: str) -> str:
    return (Path(__file__).parent / "hooks" / name).read_text(encoding="utf-8")


def _hooks(*names: str) -> dict[str, str]:
    return {name: _hook(name) for name in names}
