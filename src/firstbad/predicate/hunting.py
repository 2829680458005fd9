"""Shell text that judges the hunted tests under `git bisect run`, with no firstbad installed.

It has only `grep` to read with, so it is plainer than the judge: it goes by the lines that name a test.
"""

import re
import shlex
from typing import NamedTuple

from firstbad import frameworks
from firstbad.frameworks.common.ids import NESTING, Case
from firstbad.frameworks.common.injection import MAX_NAMES
from firstbad.judges.caches import _TASK_RUNNERS as SWITCHES
from firstbad.model import Failure

JAVASCRIPT = ("jest", "vitest", "node:test")
_SCRIPT = """\
output=$(mktemp) || exit 125
trap 'rm -f "$output" "$output.code"' EXIT
{exports}
{{ (
{script}
) 2>&1; echo $? >"$output.code"; }} | tee "$output"
code=$(cat "$output.code")
[ "$code" = 125 ] && exit 125
said() {{ [ -n "$1" ] && sed "s/$(printf '\\033')\\[[0-9;]*m//g" "$output" | grep -aE -e "$1" >/dev/null; }}
verdict=0
# Arguments: its name in the source, then the lines that say it failed, passed, and was skipped.
judge() {{
  said "$2" && exit 1
  said "$3" && return
  [ -n "$1" ] && ! git grep -qwF -e "$1" && return  # Not written yet.
  if [ "$code" != 0 ] || said "$4"; then verdict=125; fi
}}
{judgements}
exit $verdict"""


# Plain unittest names no passes. One whole invocation that skipped nothing has run every test.
_WHOLE_UNITTEST = re.compile(
    r"((ba)?sh -c ')?[\w./]*python[\d.]*( -[BES])* -m unittest( [\w./]+| -[bqst])*'?"
)
_UNNAMED_TESTS_PASSED = (
    "said '^FAILED [(]' && ! said 'skipped=|expected (fail|succ)|_FailedTest|: setUp(Class|Module)' && code=0"
)


class _Signs(NamedTuple):
    failed: str
    passed: str = ""
    skipped: str = ""


def hunting_script(failure: Failure, script: str, narrow: bool = True) -> str:
    """Wrap the script so that it exits 1 when a hunted test fails, and 125 when one did not run."""
    runner = failure.runner or "junit"
    cases = [frameworks.named(runner).split(test) for test in failure.tests]
    named = all(case.name for case in cases) and all(test.isprintable() for test in failure.tests)
    if runner == "junit" or not named or not 0 < len(cases) <= MAX_NAMES:
        return script
    judgements = "\n".join(_judgement(runner, case) for case in cases)
    if runner == "unittest" and _WHOLE_UNITTEST.fullmatch(script.rpartition("\n")[2]):
        judgements = f"{_UNNAMED_TESTS_PASSED}\n{judgements}"
    return _SCRIPT.format(
        exports="\n".join(_exports(runner, cases, narrow)), script=script, judgements=judgements
    )


def _exports(runner: str, cases: list[Case], narrow: bool) -> list[str]:
    names = sorted({case.name for case in cases})
    plain = narrow and all(re.fullmatch(r"\w+", name, re.ASCII) for name in names)
    flags = {}
    if runner == "pytest":
        chosen = f" -k '{' or '.join(names)}'" if plain else ""
        flags["PYTEST_ADDOPTS"] = f"-rfEp --continue-on-collection-errors{chosen}"
    elif runner == "go":
        chosen = f" -test.run=^({'|'.join(names)})$" if plain else ""
        flags["GOFLAGS"] = f"-count=1 -test.v=true{chosen}"
    switches = SWITCHES if runner in JAVASCRIPT else {}
    return [
        *(f'export {name}="${{{name}-}} "{shlex.quote(value)}' for name, value in flags.items()),
        *(f"export {name}={value}" for name, value in switches.items()),
    ]


def _judgement(runner: str, case: Case) -> str:
    literal_name = "" if runner in JAVASCRIPT else case.name.rpartition("::")[2]

    def call(one: Case) -> str:
        return shlex.join(["judge", literal_name, *_signs(runner, one)])

    if runner != "pytest":
        return call(case)
    # Before a rename, take a test of that name in any file.
    file = shlex.quote(f"*{case.place.rpartition('../')[2]}")
    return f'if [ -n "$(git ls-files -- {file})" ]; then\n  {call(case)}\nelse\n  {call(case._replace(place=""))}\nfi'


def _signs(runner: str, case: Case) -> _Signs:
    names = (*case.scope, case.name)
    name = _literal(case.name + case.variant)
    if runner == "pytest":
        test = (_literal(case.place) or ".*") + _literal(f"::{'::'.join(names)}{case.variant}")
        test += r"( |$)" if case.variant else r"( |$|\[)"
        return _Signs(f"^(FAILED|ERROR|SUBFAIL.*) {test}", f"^PASSED {test}", "^=* ?[0-9]+ (skipped|xfailed)")
    if runner == "unittest":
        test = rf"{name} \(.*{_literal('.'.join(case.scope))}[.)]"
        return _Signs(f"^(FAIL|ERROR): {test}", rf"^{test}.* \.\.\. ok", rf"^{test}.* \.\.\. skipped")
    if runner == "go":
        return _Signs(*(rf"--- {word}: {name} \(" for word in ("FAIL", "PASS", "SKIP")))
    if runner == "cargo":
        test = rf"(.* - )?{_literal('::'.join(names))}( \(line [0-9]+\))?"
        return _Signs(
            f"^---- {test} stdout|^test {test} .*FAILED", f"^test {test} .* ok$", f"^test {test} .*ignored"
        )
    if runner == "jest":
        return _Signs(f"● {_literal(' › '.join(names))}$", f"✓ {name}( \\(|$)", f"○ skipped {name}$")
    if runner == "vitest":
        test = f"> {_literal(NESTING.join(names))}"
        return _Signs(f"FAIL .*{test}$", f"✓ .*{test}( [0-9]+ms)?$", f"↓ .*{test}$")
    return _Signs(
        rf"not ok [0-9]+ - {name}$|✖ {name} \(", rf"^ *ok [0-9]+ - {name}$|✔ {name} \(", f"{name}.* # SKIP"
    )


def _literal(text: str) -> str:
    """As an extended regular expression, where a needless backslash is an error."""
    return re.sub(r"[\\^$.*+?()[{|]", r"\\\g<0>", text)
