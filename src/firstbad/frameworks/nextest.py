"""`cargo nextest run`. A test's place is its binary's id: `package`, `package::test` or `package::bin/name`."""

import re
from collections.abc import Sequence
from dataclasses import replace

from firstbad.frameworks.common import rust
from firstbad.frameworks.common.framework import Framework
from firstbad.frameworks.common.injection import RECORD_NARROWED, Injection, Selection, shims
from firstbad.frameworks.common.results import Results
from firstbad.frameworks.common.symptoms import TIMEOUT
from firstbad.model import Symptom, TestState

# A status, the time, in newer releases a counter, and the id.
_STATUS = re.compile(
    r" *(?:TRY \d+ )?([A-Z][A-Z\d/+ -]{1,20}) \[[ >\d.sm:]*\] +(?:\([ \d/─-]+\) +)?(\S+) +(\S.*)"
)
_PASSED = re.compile(r"PASS|LEAK|FLAKY \d+/\d+|TIMEOUT-PASS|TMPASS")
_FAILED = re.compile(
    r"X?FAIL.*|FL\+LK|LEAK-FAIL|LKFAIL|FLKY-FL.*|TIMEOUT|TMT|ABORT.*|SIG.+|ABRT|SEGV|BUS|ILL|KILL"
)
_STARTING = re.compile(r" *Starting \d+ tests? across \d+ binar")
_CAPTURED = re.compile(r"\s*(?:(?:stdout|stderr|output) [─-]{3}|[─-]{3,4} (?:TRY \d+ )?STD(?:OUT|ERR):.*)")


def read(lines: Sequence[str]) -> Results:
    results = Results()
    runs: list[dict[str, TestState]] = [{}]
    said: dict[str, list[str]] = {}
    detail: list[str] = []
    for line in lines:
        if _STARTING.match(line):
            runs.append({})
        elif status := _STATUS.fullmatch(line):
            test, detail = f"{status[2]} {status[3]}", []
            if state := _state(status[1]):
                runs[-1][test] = state  # Of several tries, the last counts.
            if status[1] in ("TIMEOUT", "TMT"):
                results.explain(test, "", [TIMEOUT])
            # With `--no-capture`, the output comes first.
            if state is TestState.FAILED or status[1] == "START":
                detail = said.setdefault(test, [])
        elif line.lstrip().startswith(("────────────", "------------", "Cancel", "error: test run failed")):
            detail = []
        elif not _CAPTURED.fullmatch(line):
            detail.append(line)
    if len(runs) > 1 or any(line.lstrip().startswith("Summary [") for line in lines):
        for test, state in (one for run in runs for one in run.items()):
            results.add(test, state)
            if state is TestState.FAILED:
                results.fail(test).extend(said.pop(test, ()))
    return results


def _state(status: str) -> TestState | None:
    if _PASSED.fullmatch(status):
        return TestState.PASSED
    if _FAILED.fullmatch(status):
        return TestState.FAILED
    return TestState.NOT_RUN if status == "SKIP" else None


def _from_panic(lines: list[str]) -> list[str]:
    return lines[next((at for at, line in enumerate(lines) if " panicked at " in line), 0) :]


def _fit_binary(place: str, path: str) -> int:
    names = {name.replace("-", "_") for name in re.split("::|/", place)}
    return 1 + sum(rust.fit_crate(name, path) - 1 for name in names)


def _inject(selection: Selection) -> Injection:
    names = rust.filters(selection)
    narrow = (
        f"""case " $* " in *" --exact "*) ;; *) ours="$ours {names}" narrow=yes; {RECORD_NARROWED} ;; esac"""
    )
    body = f"""case "${{1-}} ${{2-}} ${{3-}} " in "nextest run "* | "nextest r "* | +*" nextest run ")
  ours="--no-fail-fast --status-level pass" narrow= drop=
  {narrow if names else ":"}
  for word; do
    shift
    [ "$drop" ] && {{ drop=; continue; }}
    case $word in
      --fail-fast | --ff | --no-fail-fast | --nff | --max-fail=* | --status-level=*) ;;
      --max-fail | --status-level) drop=yes ;;
      --partition) if [ "$narrow" ]; then drop=yes; else set -- "$@" "$word"; fi ;;
      --partition=*) [ "$narrow" ] || set -- "$@" "$word" ;;
      run | r) set -- "$@" "$word" $ours; ours= ;;
      *) set -- "$@" "$word" ;;
    esac
  done
esac"""
    # The first lists passes where no shim reaches. The second lets a script go on to its next package.
    variables = {"NEXTEST_STATUS_LEVEL": "pass", **({"NEXTEST_NO_TESTS": "pass"} if names else {})}
    return Injection(shims=shims(body, "cargo", "cargo-nextest"), variables=variables)


FRAMEWORK = Framework(
    name="nextest",
    rank=55,
    read=read,
    excerpt=_from_panic,
    symptom=lambda lines: Symptom(TIMEOUT) if TIMEOUT in lines[:1] else rust.symptom(lines),
    split=rust.split,
    layout=replace(rust.LAYOUT, fit=_fit_binary, unlisted_skip=r"#\[ignore\b[^{}]{0,500}?\bfn NAME\b"),
    claims=lambda test, source: bool(
        re.fullmatch(r"[\w-]+::[\w/-]+ [\w:]+", test)
    ),  # Others look like cargo's.
    inject=_inject,
)
