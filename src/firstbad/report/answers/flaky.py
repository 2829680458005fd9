"""The words of `--flaky`."""

from firstbad.conclusions import BadPasses, Conclusion, Found, Range, SameRate
from firstbad.model import counted, short
from firstbad.report.answers import common
from firstbad.report.answers.words import Circumstances, Words
from firstbad.result import Tally


def words(conclusion: Conclusion, search: Circumstances) -> Words | None:
    odds = conclusion.proof.odds
    sure = f"{100 * odds.confidence:g}% confidence" if odds else ""
    match conclusion:
        case Found() if odds:
            name = short(conclusion.culprit)
            deed = (
                f"made {search.what} fail more often"
                if conclusion.added_in is None
                else f"added {search.what}"
            )
            rates = f"it failed {rate(odds.culprit)} and its parent {rate(odds.parent)}"
            summary = f"{name} {deed}, with {sure}: {rates}."
            advice = f"Revert {name}, or fix forward: the predicate repeats the run for you."
            together = "The merged branch alone does not fail more often: the two sides break only together."
            return Words(
                summary, (advice, *common.older_than_test(conclusion)), (together,) * conclusion.together
            )
        case Range() if odds:
            summary = (
                f"With {sure}, one of {counted(len(conclusion.candidates), 'commit')} made {search.what} fail more "
                f"often: {rate(odds.parent)} failed at {short(conclusion.passing)} and {rate(odds.culprit)} at "
                f"{short(conclusion.failing)}, and those between cannot be tested."
            )
            return Words(summary, (common.MAKE_TESTABLE,))
        case SameRate(total, ends):
            where = "as far back as the history goes"
            if ends:
                where = f"{rate(ends[0])} at the good end, {rate(ends[1])} at the bad end"
            summary = (
                f"No commit made {search.what} fail more often, so nobody is named: it failed {rate(total)} "
                f"({total.failures / total.runs:.0%}) in all; {where}."
            )
            tighten = (
                "Tighten the reproduction: fix random seeds, clocks and test order, "
                "or loop the test inside the command."
            )
            return Words(
                summary,
                ("The flake is older than this range, or comes from outside the repository.", tighten),
            )
        case BadPasses():
            runs = len(conclusion.proof.runs)
            unseen = 1 - (1 - search.request.options.confidence) ** (1 / runs)
            summary = (
                f"Nothing to bisect: the bad end {short(search.bad)} passed {counted(runs, 'run')}{search.despite_ci}, "
                f"which rules out failure rates above {unseen:.0%} on this machine."
            )
            return Words(
                summary,
                ("Make the failure likelier: loop the test inside the command, or load the machine.",),
            )
    return None


def rate(tally: Tally) -> str:
    return f"{tally.failures} of {counted(tally.runs, 'run')}"
