"""The words of `--manual`, which say that a person judged."""

from firstbad.conclusions import BaseFails, Conclusion, Found, Incomplete, NothingPasses, Range
from firstbad.model import counted, short
from firstbad.report.answers import common
from firstbad.report.answers.words import Circumstances, Words


def words(conclusion: Conclusion, search: Circumstances) -> Words | None:
    match conclusion:
        case Found(culprit):
            together = "; its parents are each good, and break only together" if conclusion.together else ""
            summary = f"{short(culprit)} is the first bad commit, as a person judged{together}."
            return Words(summary, (f"Revert {short(culprit)}, or fix forward.",))
        case Range(candidates=candidates):
            summary = (
                f"By a person's answers, the culprit is one of {counted(len(candidates), 'commit')}: "
                "those between the last good and the first bad were skipped."
            )
            return Words(summary, (common.MAKE_TESTABLE,))
        case BaseFails(sha):
            summary = (
                f"By a person's answer, the merge base {short(sha)} is not good, so the fault may be older."
            )
            return Words(summary, ("Search again with an older `--good`, or with none.",))
        case NothingPasses():
            advice = "If you know a commit that is good, give it as `--good`."
            return Words("By a person's answers, no commit back to the first is good.", (advice,))
        case Incomplete(candidates=candidates):
            left = f", with {counted(len(candidates), 'suspect')} left" if candidates else ""
            advice = "Run the same command with `--resume`: nothing is asked twice."
            return Words(f"The search was stopped after {counted(search.runs, 'answer')}{left}.", (advice,))
    return None
