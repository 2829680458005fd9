"""The words of a search by numbers."""

from dataclasses import replace

from firstbad import conclusions
from firstbad.conclusions import Conclusion
from firstbad.model import counted, short
from firstbad.report.answers import common
from firstbad.report.answers.words import Circumstances, Words
from firstbad.report.figures import amount, listed
from firstbad.report.messages.numbers import went
from firstbad.request import Options
from firstbad.result import MetricChange


def words(conclusion: Conclusion, search: Circumstances) -> Words | None:
    if conclusion.proof.metric:
        return _measured(conclusion, conclusion.proof.metric, search.request.options)
    match conclusion:
        case conclusions.UntestableEnd():
            usual = common.words(conclusion, search)
            return replace(
                usual,
                next_steps=("Check that the command succeeds there and gives the number.", *usual.next_steps),
            )
        case conclusions.NumberUnreliable(runs, skips):
            summary = (
                f"{short(skips[-1].sha)} gave a number in only {runs - len(skips)} of {runs} runs, "
                f"so nobody is named: {skips[-1].reason}."
            )
            return Words(
                summary, (f"Make the benchmark reliable first. A failed run's log is `{skips[-1].log}`.",)
            )
        case conclusions.NoCommonBenchmark(sha):
            advice = "Lay today's benchmarks over every commit with `--overlay`, or choose a later `--good`."
            return Words(f"{short(sha)} and the bad end have no benchmark in common.", (advice,))
    return None


def _measured(conclusion: Conclusion, metric: MetricChange, options: Options) -> Words | None:
    change, threshold = went(metric, options), amount(options.threshold or 0.0, metric.unit)
    match conclusion:
        case conclusions.Found():
            name, runs = short(conclusion.culprit), counted(len(metric.after.values), "fresh run")
            others = f", as did {counted(len(conclusion.more), 'later commit')}" if conclusion.more else ""
            advice = f"Revert {name}, or profile it beside its parent {short(conclusion.parent)}."
            together = "The merged branch alone shows no change: the two sides cause it only together."
            return Words(
                f"{name} made the number worse{others}: {change} in {runs} a side.",
                (advice,),
                (together,) * conclusion.together,
            )
        case conclusions.Range(passing, failing, candidates):
            summary = (
                f"The culprit is one of {counted(len(candidates), 'commit')}: {change} between "
                f"{short(passing)} and {short(failing)}, and those between cannot be measured."
            )
            return Words(
                summary, ("Read these commits, or make them measurable with `--setup` or `--overlay`.",)
            )
        case conclusions.Gradual(noise):
            why = "explains it" if noise is None else f"stands out from the noise of {noise:.0%} a run"
            quieter = (
                "So much noise can hide a step: measure for longer in each run, or on a quieter machine."
            )
            advice = "Profile the two ends side by side. The chart shows where the number moved."
            summary = f"Across the range {change}, but no single commit {why}, so nobody is named."
            return Words(summary, (advice,) if noise is None else (quieter, advice))
        case conclusions.BothPastThreshold():
            advice = "Leave out `--threshold` to compare the ends, or choose an older `--good`."
            return Words(f"Both ends are past the threshold of {threshold}: {change}.", (advice,))
        case conclusions.BaseFails(sha):
            summary = (
                f"The merge base {short(sha)} is no better than the bad end: "
                "the number improved on the good end's branch."
            )
            return Words(
                summary, ("Bring that improvement over, or choose an ancestor of the bad end as `--good`.",)
            )
        case conclusions.NumberUnchanged():
            headline = _unchanged(conclusion, metric, threshold if options.threshold is not None else None)
            return Words(f"Nothing to bisect: {headline} {change}.", _ways_on(conclusion, options))
    return None


def _unchanged(same: conclusions.NumberUnchanged, metric: MetricChange, threshold: str | None) -> str:
    since = f" since {short(metric.before.sha)}, as far back as the search went" if same.looked_back else ""
    if threshold and same.past_threshold:
        return f"both ends lie within the noise of the threshold of {threshold};"
    if threshold:
        return f"the bad end is within the threshold of {threshold};"
    if same.benchmarks > 1:
        return f"none of {same.benchmarks:,} measurements got worse{since}; at worst,"
    return f"the number did not get worse{since};"


def _ways_on(same: conclusions.NumberUnchanged, options: Options) -> tuple[str, ...]:
    advice = []
    if same.unsettled:
        advice.append(
            f"The noise could hide a small change in {listed(same.unsettled)}: "
            "measure for longer in each run, or on a quieter machine."
        )
    if same.fell and not options.higher_is_better:
        which = f"{listed(same.fell)} fell. " if same.benchmarks > 1 else ""
        advice.append(f"{which}If a lower number is worse, add `--higher-is-better`.")
    elif same.too_small:
        advice.append("A change under 1% counts as none. To find it, give a `--threshold`.")
    return tuple(advice)
