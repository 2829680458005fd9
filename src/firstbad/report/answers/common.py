"""The words of an ordinary search, and of every conclusion for which a mode has none of its own."""

from functools import singledispatch

from firstbad import conclusions
from firstbad.conclusions import Conclusion, End
from firstbad.model import Outcome, counted, short
from firstbad.report.answers.words import Circumstances, Words
from firstbad.report.figures import first_few, listed
from firstbad.report.messages.proof import quoted
from firstbad.request import CommandCheck

MAKE_TESTABLE = "Read these commits, or make them testable with `--setup` or `--overlay`."
LOOK_OUTSIDE = (
    "Look for what changed outside the repository: an unpinned dependency, a tool, a service or the date."
)
_ENDS = {End.BAD: "bad end", End.GOOD: "good end", End.GUESS: "good end", End.BASE: "ends' merge base"}


@singledispatch
def words(conclusion: Conclusion, search: Circumstances) -> Words:
    raise TypeError(conclusion)


@words.register
def found(found: conclusions.Found, search: Circumstances, deed: str = "") -> Words:
    name, each, deed = short(found.culprit), search.request.options.confirm, deed or f"broke {search.what}"
    proof = f"it failed {counted(each, 'fresh run')} and its parent passed {each}"
    if found.was_skipped:
        summary = f"{name} stopped skipping {search.what}, failing since then: {proof}."
    elif found.added_in is not None:
        summary = f"{name} added {search.what}, failing since it was added: {proof}."
    elif found.together:
        summary = f"The merge {name} {deed}: its parents each pass, and break only together; {proof}."
    else:
        summary = f"{name} {deed}: {proof}."
    advice = f"Revert {name}, or fix forward with the predicate as the failing test."
    narrowed = (
        [f"The search and the confirmation ran {found.proof.narrowed}."] if found.proof.narrowed else []
    )
    return Words(summary, (advice, *older_than_test(found)), tuple(narrowed))


def older_than_test(found: conclusions.Found) -> list[str]:
    advice = f"The fault may be older than the test: `--overlay {found.added_in or 'PATH'}` runs it on earlier commits."
    return [] if found.added_in is None else [advice]


@words.register
def _(hidden: conclusions.Range, search: Circumstances) -> Words:
    passing, failing = short(hidden.passing), short(hidden.failing)
    why = (
        f"{search.what} first breaks after {passing}, but {short(hidden.undone_by)} undoes that change, "
        f"and from there up to {failing} nothing can be tested"
        if hidden.undone_by
        else f"{search.what} passes at {passing} and fails at {failing}, and those between cannot be tested"
    )
    reasons = "; ".join(hidden.reasons[:3])
    summary = f"The culprit is one of {counted(len(hidden.candidates), 'commit')}: {why} ({reasons})."
    advice = (
        "Read these commits, or make them testable with `--setup` or `--overlay` and search "
        f"`--good {passing} --bad {failing}`."
    )
    return Words(summary, (advice,))


@words.register
def _(before: conclusions.FailedBefore, search: Circumstances) -> Words:
    summary = (
        f"The culprit is one of {counted(len(before.candidates), 'commit')}: {search.what} may have failed "
        f"under another id by {short(before.sha)}, where another failure of the same file hides it."
    )
    return Words(
        summary, ("Lay today's test file over every commit with `--overlay`, and run only this test.",)
    )


@words.register
def _(flaky: conclusions.Flaky, search: Circumstances) -> Words:
    runs = flaky.proof.runs
    failures = sum(step.outcome is Outcome.FAIL for step in runs)
    summary = (
        f"The failure is flaky, so nobody is named: at {short(flaky.sha)}, {search.what} failed {failures} of "
        f"{counted(len(runs), 'run')} ({failures / len(runs):.0%}) with the same code."
    )
    tighten = (
        "Tighten the reproduction: fix random seeds, clocks and test order, run the one test alone, "
        "or loop it inside the command until a failure is certain."
    )
    seconds = flaky.cost * sum(step.seconds for step in runs) / len(runs)
    return Words(summary, (tighten, price_of_flaky(failures, len(runs), flaky.cost, seconds)))


def price_of_flaky(failures: int, runs: int, needed: int, seconds: float) -> str:
    size, unit = (3600, "hour") if seconds > 7200 else (60, "minute") if seconds > 120 else (1, "second")
    rate = f"the rate seen ({failures} in {runs})" if failures else "a rate of 1 in 30"
    return (
        f"Or search statistically with `--flaky`: at {rate} that would take about "
        f"{float(f'{needed:.2g}'):,.0f} runs, or {counted(max(round(seconds / size), 1), unit)}."
    )


@words.register
def _(passes: conclusions.BadPasses, search: Circumstances) -> Words:
    runs, asked = len(passes.proof.runs), search.request.hints.tests
    what = f"did not fail {listed(asked)} in" if asked else "passed"
    unseen = 1 - 0.05 ** (1 / runs)  # The highest rate that passes so many runs one time in twenty.
    look_harder = (
        f"So few runs cannot rule out a race: failure rates up to {unseen:.0%} could pass them all. "
        "Look harder with `--repeat 100`, then search with `--flaky`."
    )
    summary = f"Nothing to bisect: the bad end {short(search.bad)} {what} {counted(runs, 'run')}{search.despite_ci}."
    return Words(summary, (look_harder, *where_it_does_fail(search), *_if_mended(search)))


def _add_find_fix(search: Circumstances) -> list[str]:
    return ["To find the commit that mended it, add `--find-fix`."] if search.can_find_fix else []


def _if_mended(search: Circumstances) -> list[str]:
    """Someone who looks for a fix may give the ends in git's order, oldest first."""
    request = search.request
    told = search.ends_swapped or request.hints.ci_failed or request.on_runner
    if told or not (request.options.good and search.can_find_fix):
        return []
    return [f"If it used to fail, `--find-fix --bad {request.options.good}` finds the commit that mended it."]


def where_it_does_fail(search: Circumstances) -> list[str]:
    if search.request.hints.ci_failed:
        return ["Re-run the CI job. If it fails again, look for what its machine has that this one lacks."]
    if isinstance(search.request.check, CommandCheck) and not (search.request.line or search.ends_swapped):
        return ["Only committed files are tested. For uncommitted work, use `--overlay` or `--checkpoints`."]
    return []


@words.register
def _(fails: conclusions.GoodFails, search: Circumstances) -> Words:
    summary = (
        f"The good end {short(fails.sha)} fails too, so no commit since then is to blame: "
        "the environment drifted, or the fault is older."
    )
    if fails.in_another_way and fails.sha != search.bad:
        return Words(
            f"The good end {short(fails.sha)} fails too, in another way than the bad end, so nobody is named.",
            (
                _tree_is_bare(search)
                + "Make it pass with `--setup` or `--overlay`, or give a later commit that passes as `--good`.",
                LOOK_OUTSIDE,
            ),
        )
    if fails.sha == search.bad:
        summary = (
            f"{short(fails.sha)} is both the good end and the bad end, and it fails now, so no commit is to blame: "
            "something outside the repository has changed."
        )
    older = "If the fault may be older, leave out `--good` to search further back."
    if search.lacks_install and (bare := _tree_is_bare(search)):
        return Words(summary, (bare.strip(), LOOK_OUTSIDE, older))
    return Words(summary, (LOOK_OUTSIDE, _tree_is_bare(search) + older))


@words.register
def _(nothing: conclusions.NothingPasses, search: Circumstances) -> Words:
    summary = (
        f"No good commit was found: none of the {counted(nothing.tried, 'earlier commit')} tried passes, "
        "so the environment drifted or it never passed."
        if nothing.tried
        else f"{short(search.bad)} fails and is the only commit in this clone: there is none to compare with."
    )
    skipped = [f"Some could not be tested: {nothing.skip_reason}."] if nothing.skip_reason else []
    return Words(
        summary, (_tree_is_bare(search) + "If you know a commit that passes, give it as `--good`.", *skipped)
    )


@words.register
def _(fails: conclusions.BaseFails, search: Circumstances) -> Words:
    base = short(fails.sha)
    summary = f"The merge base {base} fails too: the fault is older, and was mended on the good end's branch."
    return Words(
        summary,
        (
            *_add_find_fix(search),
            f"To find the fault, give `--bad {base}` and no `--good`.",
        ),
    )


@words.register
def _(swapped: conclusions.EndsSwapped, search: Circumstances) -> Words:
    summary = (
        "The good end is newer than the bad end, which is their merge base and fails: "
        f"the fault was mended after {short(search.bad)}."
    )
    return Words(
        summary,
        (
            *_add_find_fix(search),
            "To find a fault, give a `--good` that is among the bad commit's ancestors.",
        ),
    )


@words.register
def _(untestable: conclusions.UntestableEnd, search: Circumstances) -> Words:
    run = untestable.run
    setup = "another `--setup`" if search.request.options.setup else "`--setup`"
    ways = (
        f"{setup} or `--env`" if untestable.end is End.BAD else "another `--good`, `--setup` or `--overlay`"
    )
    summary = f"The {_ENDS[untestable.end]} {short(run.sha)} cannot be tested: {run.reason}."
    return Words(summary, (f"Make it testable with {ways}. Its log is `{run.log}`.",))


@words.register
def _(never: conclusions.NeverPassed, search: Circumstances) -> Words:
    summary = (
        f"{search.what} never passed here, not even at {short(never.added_by)}, which added it over two weeks ago. "
        "It probably passed then, so nobody is named."
    )
    return Words(summary, (LOOK_OUTSIDE, "If you know a commit that passes today, give it as `--good`."))


@words.register
def _(passed: conclusions.PassedThen, search: Circumstances) -> Words:
    summary = (
        f"The failure goes back to {short(passed.sha)}. "
        "That commit passes with the packages of its own day, so nobody is named."
    )
    return Words(summary, (LOOK_OUTSIDE,))


@words.register
def _(needs: conclusions.NeedsIgnoredFile, search: Circumstances) -> Words:
    summary = (
        f"Since {short(needs.since)}, {search.what} seems to need `{needs.path}`. Your checkout has it, "
        "but git ignores it, so no scratch tree does. Nobody is named."
    )
    return Words(summary, (f"Search again with `--overlay {needs.path}`.",))


@words.register
def _(other: conclusions.FailsOtherwise, search: Circumstances) -> Words:
    in_ci, here = (first_few(lines, 2, quoted) or "no error line" for lines in (other.in_ci, other.here))
    summary = f"The replay of {short(search.bad)} fails otherwise than CI did, so nothing was searched."
    summary += f" CI: {in_ci}. Here: {here}."
    log = f"The replay's log is `{other.proof.runs[0].log}`."
    if other.missing:
        cure = f"Install `{other.missing}` with `--setup` or a step of the job, or use the host action."
        return Words(f"{summary} The likely cause is that `{other.missing}` is missing here.", (cure, log))
    likely = "The likely cause is a secret, a service or a tool's version that only CI's machine has."
    return Words(summary, (f"{likely} Provide it with `--env` or `--setup`, or use the host action.", log))


@words.register
def _(refused: conclusions.Refused, search: Circumstances) -> Words:
    return Words(refused.error.cause, refused.error.next_steps)


@words.register
def _(incomplete: conclusions.Incomplete, search: Circumstances) -> Words:
    suspects = len(incomplete.candidates)
    left = f", with {counted(suspects, 'suspect')} left and none confirmed" if suspects else ""
    advice = (
        "Search again, with a higher `budget`, `max-runs` or `timeout-minutes` if a limit stopped it."
        if search.request.on_runner  # Its journal goes with the machine.
        else "Run the same command with `--resume`: no finished run is repeated."
    )
    return Words(f"{incomplete.stop}{left}.", (advice,))


def _tree_is_bare(search: Circumstances) -> str:
    if search.names_checkout:
        return "The command has a full path into your checkout, which is the same at every commit: make it relative. "
    if isinstance(search.request.check, CommandCheck) and not search.request.options.setup:
        return "A scratch tree holds only committed files: if the command needs a build or an install, add `--setup`. "
    return ""
