"""The words of `--find-fix`. They blame nobody."""

from firstbad import conclusions
from firstbad.conclusions import Conclusion, End, Found, Range
from firstbad.model import counted, short
from firstbad.report.answers import flaky, manual
from firstbad.report.answers.words import Circumstances, Words
from firstbad.report.figures import first_few, listed

_LAY_TEST = "If the test was written later, run today's copy on every commit with `--overlay PATH`."
_OTHER_BAD = "Give a `--bad` that has the bug, such as the release that it was reported for."


def words(conclusion: Conclusion, search: Circumstances) -> Words | None:
    bad, what = short(search.bad), search.what
    match conclusion:
        case Found():
            return _found(conclusion, search)
        case Range():
            return _range(conclusion, search)
        case conclusions.BadPasses():
            runs = counted(len(conclusion.proof.runs), "run")
            return Words(
                f"There is no fix to find: the bad end {bad} passed {runs}{search.despite_ci}.",
                (
                    _OTHER_BAD if search.request.options.overlay else _LAY_TEST,
                    "If the bug comes and goes, look harder with `--repeat 100` or `--flaky`.",
                ),
            )
        case conclusions.NotMended(sha) | conclusions.GoodFails(sha):
            return Words(
                f"There is no fix to find: {what} still fails at {short(sha)}.",
                ("If another branch has the fix, give it as `--good`.",),
            )
        case conclusions.SameRate(total):
            return Words(
                f"No commit made {what} fail less often: it failed {flaky.rate(total)} in all.",
                ("If another branch has the fix, give it as `--good`.",),
            )
        case conclusions.EndsSwapped():
            return Words(
                f"The ends look swapped: the good end is older than {bad}, so {what} broke between them.",
                ("To find the commit that broke it, leave out `--find-fix`.",),
            )
        case conclusions.BasePasses(sha):
            return Words(
                f"There is no fix to find: the merge base {short(sha)} passes, "
                f"so the bug began on the branch of {bad}.",
                (f"To find where, leave out `--find-fix` and give `--good {short(sha)}`.",),
            )
        case conclusions.Incomplete() if search.by_person:
            return manual.words(conclusion, search)
    return _untestable(conclusion, search)


def _untestable(conclusion: Conclusion, search: Circumstances) -> Words | None:
    bad, what = short(search.bad), search.what
    match conclusion:
        case conclusions.TestNotWritten(path):
            return Words(
                f"The bad end {bad} does not have `{path}` yet, and the commit that adds a test is no fix.",
                (f"Run today's copy on every commit with `--overlay {path}`.",),
            )
        case conclusions.TestDoesNotLoad(file, run):
            return Words(
                f"`{file}` does not load at the bad end {bad}, so its tests cannot show the bug there.",
                (
                    f"Its log is `{run.log}`. Make it load with `--setup` or a later `--bad`, "
                    "or show the bug in a small script and add that with `--overlay`.",
                ),
            )
        case conclusions.TestGone(last, by):
            return Words(
                f"No fix was found: {what} still fails at {short(last)}, and is deleted, renamed or skipped "
                f"from {short(by)} on.",
                ("To search further, put a copy of the test in your checkout and add `--overlay PATH`.",),
            )
        case conclusions.UntestableEnd(end, run):
            name = {End.BAD: "bad end", End.BASE: "ends' merge base"}.get(end, "good end")
            ways = "another `--good` or `--setup`" if end is End.GOOD else "another `--bad` or `--setup`"
            log = f"Make it testable with {ways}. Its log is `{run.log}`."
            summary = f"The {name} {short(run.sha)} cannot be tested: {run.reason}."
            return Words(
                summary, (log,) if end is End.GOOD or search.request.options.overlay else (_LAY_TEST, log)
            )
    return None


def _found(found: Found, search: Circumstances) -> Words:
    name, each, odds = short(found.culprit), search.request.options.confirm, found.proof.odds
    who = f"The merge {name}" if found.together else name
    together = " Its parents each fail, and pass only together." if found.together else ""
    if search.by_person:
        summary = f"{who} is the first commit without the bug, as a person judged."
    elif odds:  # Its sides are named for a break: `culprit` is the one that fails more often.
        summary = (
            f"{who} made {search.what} fail less often, with {100 * odds.confidence:g}% confidence: "
            f"it failed {flaky.rate(odds.parent)} and its parent {flaky.rate(odds.culprit)}."
        )
    else:
        deed = f"made {search.what} pass by changing the test" if found.edits_test else f"fixed {search.what}"
        summary = f"{who} {deed}: it passed {counted(each, 'fresh run')} and its parent failed {each}."
    pick = f"git cherry-pick -x {f'-m {found.mainline} ' if found.mainline else ''}{name}"
    read = f"Read its change to `{found.edits_test}`: the test may only have stopped looking for the bug."
    # With no count, which differs from one fix to the next.
    narrowed = "The search and the confirmation ran only part of the command's tests."
    later = first_few(found.more, 5, lambda other: short(other.culprit))
    backport = f"To backport it: `{pick}`.{later and f' The other failing tests need {later} too.'}"
    loosened = (
        f"{short(other.culprit)} may have made {listed(other.proof.tests or ())} pass only by changing "
        f"`{other.edits_test}`."
        for other in found.more
        if other.edits_test
    )
    return Words(
        summary + together,
        (*[read] * bool(found.edits_test), backport),
        (*loosened, *[narrowed] * bool(found.proof.narrowed)),
    )


def _range(hidden: Range, search: Circumstances) -> Words:
    passing, failing = short(hidden.passing), short(hidden.failing)
    why = (
        f"{search.what} first passes after {failing}, but {short(hidden.undone_by)} undoes that change, "
        f"and from there up to {passing} nothing can be tested"
        if hidden.undone_by
        else f"{search.what} fails at {failing} and passes at {passing}, and those between cannot be tested"
    )
    reasons = "; ".join(hidden.reasons[:3])
    return Words(
        f"The fix is one of {counted(len(hidden.candidates), 'commit')}: {why}{reasons and f' ({reasons})'}.",
        (
            "Read these commits, or make them testable with `--setup` or `--overlay` and search "
            f"`--find-fix --bad {failing} --good {passing}`.",
            *["If their failure is the same bug in another form, give one of them as `--bad`."]
            * hidden.fails_otherwise,
        ),
    )
