"""Mocha's spec, dot and list reporters, which name no files. A failing hook is its suite's failure."""

import re
from collections.abc import Iterator, Sequence

from firstbad.frameworks.common import javascript
from firstbad.frameworks.common.framework import Framework, ReadSource
from firstbad.frameworks.common.ids import MAX_DEPTH, NESTING, Case
from firstbad.frameworks.common.lines import indent
from firstbad.frameworks.common.results import EVERYWHERE, Results
from firstbad.frameworks.common.symptoms import SETUP, TEARDOWN
from firstbad.model import TestState

_TOTAL = re.compile(r"  (\d+) (?:(passing) \(\d+\w{1,2}\)|failing)")
_MARKS = {"✔": TestState.PASSED, "✓": TestState.PASSED, "√": TestState.PASSED, "-": TestState.SKIPPED}
_DURATION = re.compile(r" \(\d+ms\)$")
# The rest of a hook's title names the next test, which changes as tests are added.
_NOT_A_TEST = re.compile(r'"(?:before|after) (?:all|each)" hook|Uncaught error outside test suite')
_HOOK_PHASE = re.compile(r'"(before|after) \w+" hook$')
# Options and `.mocharc` have too many spellings to rewrite, so this changes the tests that were loaded.
_HOOK = r"""
const home = /^(.*\/mocha)\/(bin|lib)\//.exec(slashed(script));
const { Runner } = home ? require(home[1]) : {};
const run = Runner?.prototype.run;
let running = false;

const idOf = (test) => {
  const titles = [...test.parent.titlePath(), NOT_A_TEST.exec(test.title)?.[0] ?? test.title];
  return titles.flatMap((title) => title.split("\n")).map((title) => title.trim()).filter(Boolean).join(" > ");
};
// Namesakes too, since the test may have moved to another suite.
const isHunted = (id) =>
  cases.some(({ scope, name }) => (name ? id.split(" > ").pop() === name : id.startsWith(scope.join(" > "))));

function select(suite, loaded) {
  suite.bail(false);
  for (const one of [suite, ...suite.tests]) if (one.file) loaded.add(realPath(one.file));
  const hunted = suite.tests.filter((test) => isHunted(idOf(test)));
  for (const test of hunted) record("seen", idOf(test));
  if (narrow && hunted.length < suite.tests.length) {
    suite.tests = hunted;
    record("narrowed");
  }
  for (const inner of suite.suites) select(inner, loaded);
  return loaded;
}

function watch(runner) {
  running = true;
  hide();
  const isWhole = !runner.suite.hasOnly?.();
  runner.once("start", () => {
    const loaded = files.filter(Set.prototype.has, select(runner.suite, new Set()));
    if (isWhole) for (const file of [root, ...loaded]) record("listed", slashed(path.relative(root, file)));
  });
  const events = { test: "started", "test end": "ended", pass: "passed", fail: "failed" };
  for (const [theirs, ours] of Object.entries(events)) runner.on(theirs, (test) => record(ours, idOf(test)));
  runner.on("pending", (test) => record("skipped", `${idOf(test)}\t`));
  runner.on("fail", (test, error) => {
    const phase = { before: "setup", after: "teardown" }[/^"(before|after) /.exec(test.title)?.[1]] ?? "";
    const cause = `${error?.name}: ${error?.message}`.slice(0, 4000);
    record("cause", JSON.stringify([idOf(test), phase, cause]));
  });
  runner.once("end", () => {
    running = false;
    record("closed");
  });
}

if (run) {
  Runner.prototype.run = function (...args) {
    if (!running) watch(this);
    return run.apply(this, args);
  };
}
""".replace("NOT_A_TEST", f"/^(?:{_NOT_A_TEST.pattern})/")


def read(lines: Sequence[str]) -> Results:
    results = Results()
    totals = [(at, total) for at, line in enumerate(lines) if (total := _TOTAL.fullmatch(line))]
    start = 0
    for (at, total), end in zip(totals, [*(at for at, _ in totals[1:]), len(lines)], strict=False):
        if total[2]:
            for test, state in _listed(lines[start:at]):
                results.add(test, state)
            start = at + 1
        elif start:
            _add_failures(results, lines[at + 1 : end])
    if totals and not results.states and all(total[2] and int(total[1]) for _, total in totals):
        results.unfailed.add(EVERYWHERE)
    return results


def _listed(lines: Sequence[str]) -> Iterator[tuple[str, TestState]]:
    suites: list[str] = []
    for line in lines:
        depth, odd = divmod(indent(line) - 2, 2)
        mark, _, title = line.strip().partition(" ")
        if odd or not 0 <= depth <= min(len(suites), MAX_DEPTH):
            continue  # What the tests printed.
        if mark in _MARKS and title:
            yield _id([*suites[:depth], _DURATION.sub("", title)]), _MARKS[mark]
        elif not re.fullmatch(r"\d+\)", mark):
            suites[depth:] = [line]


def _add_failures(results: Results, lines: Sequence[str]) -> None:
    """Each is numbered, with one title a line, further and further in. A colon follows the last."""
    number = 1
    titles: list[str] = []
    detail: list[str] = []
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if line.startswith(f"  {number})"):
            number, titles = number + 1, [line.partition(")")[2]]
        elif 0 < len(titles) < MAX_DEPTH:
            titles.append(line)
        elif not line and detail and detail[-1].lstrip().startswith("at "):
            detail = []  # The stack trace has ended.
        else:
            detail.append(line)
        if titles and line.endswith(":") and indent(following) < 5 + 2 * len(titles):
            test, titles = _id([*titles[:-1], titles[-1][:-1]]), []
            detail = results.fail(test) if test else []
            if hook := _HOOK_PHASE.search(test):
                results.phases[test] = SETUP if hook[1] == "before" else TEARDOWN


def _id(titles: list[str]) -> str:
    *suites, name = (title.strip() for title in titles)
    hook = _NOT_A_TEST.match(name)
    return NESTING.join(filter(None, (*suites, hook[0] if hook else name)))


def _split(test: str) -> Case:
    *suites, name = test.split(NESTING)
    return Case("", tuple(suites), "" if _NOT_A_TEST.match(name) else name)


def _claims(test: str, source: ReadSource) -> int:
    return NESTING in test and "::" not in test and "mocha" in source("package.json")


FRAMEWORK = Framework(
    name="mocha",
    rank=45,
    read=read,
    hooks_record_results=True,
    sets_up_after_loading=True,
    symptom=javascript.symptom,
    split=_split,
    layout=javascript.LAYOUT,
    claims=_claims,
    inject=lambda selection: javascript.preload(selection, _HOOK),
)
