"""The parts of a comment that show what was run and what it gave."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath
from statistics import median
from urllib.parse import quote

from firstbad.model import Commit, Outcome, Phase, counted
from firstbad.report import overview, safe
from firstbad.report.figures import amount, first_few, percent
from firstbad.report.markdown.chart import metric_chart
from firstbad.report.markdown.context import Context, link
from firstbad.report.markdown.layout import duration, folded, paragraphs, table
from firstbad.result import MetricChange, Result, Samples, Step, Tally

SIGNS = {Outcome.PASS: "✅", Outcome.FAIL: "❌", Outcome.SKIP: "⏭️"}
VERBS = {Outcome.PASS: "passed", Outcome.FAIL: "failed", Outcome.SKIP: "could not be tested"}
MOST_SIGNS = 8
MOST_SAMPLES = 5
MOST_ROWS = 10


def named(commit: Commit, context: Context) -> str:
    return f"{context.commit(commit)} {safe.text(commit.label or commit.subject, 72)}".strip()


def confirmation(result: Result, context: Context) -> str:
    """The confirming runs at the culprit and its parent."""
    rows = []
    odds = result.odds
    after, before = (Outcome.PASS, Outcome.FAIL) if overview.is_fix(result) else (Outcome.FAIL, Outcome.PASS)
    sides = (
        (overview.role(result), result.culprit, after, odds and odds.culprit),
        ("Parent", result.parent, before, odds and odds.parent),
    )
    for role, commit, outcome, tally in sides:
        if commit:
            steps = [step for step in result.confirmation if step.sha == commit.sha]
            seen, time = _rate(tally) if tally else _outcomes(steps), _time(steps)
            if result.judged_by == "person":
                seen, time = f"{SIGNS[outcome]} {'bad' if outcome is Outcome.FAIL else 'good'}", ""
            rows.append((role, named(commit, context), seen, time))
    evidence = "Answer" if result.judged_by == "person" else "Runs" if odds else "Fresh runs"
    sure = f"Confidence that this is the commit: **{_confidence(odds.confidence)}**." if odds else ""
    return paragraphs(table(("", "Commit", evidence, "Time"), rows), sure)


def ends(result: Result, context: Context, most: int = MOST_ROWS) -> str:
    """The runs at both ends, and at each commit that disagreed with itself."""
    by_commit: dict[str, list[Step]] = {}
    for step in overview.runs_of_today(result):
        by_commit.setdefault(step.sha, []).append(step)
    rows = []
    good = None if result.good == result.bad else result.good
    for role, commit in (("Bad end", result.bad), ("Good end", good)):
        if commit:
            steps = by_commit.pop(commit.sha, [])
            rows.append((role, named(commit, context), _outcomes(steps) or "not run", _time(steps)))
    for sha, steps in by_commit.items():
        if {Outcome.PASS, Outcome.FAIL} <= {step.outcome for step in steps}:
            rows.append(("Disagrees", context.sha(sha), _outcomes(steps), _time(steps)))
    return table(("", "Commit", "Runs", "Time"), rows[:most])


def releases(result: Result) -> str:
    rows = [
        (safe.sentence(title), _outcomes(runs), _time(runs)) for title, runs in overview.drift_runs(result)
    ]
    return table(("The same commit", "Runs", "Time"), rows)


def suspects(result: Result, context: Context, most: int = MOST_ROWS) -> str:
    described = {commit.sha: commit for commit in result.suspects}
    last = {step.sha: step for step in result.steps}
    rows = []
    for sha in (list(described) or result.candidates)[:most]:
        commit, step = described.get(sha), last.get(sha)
        seen = (
            f"{SIGNS[step.outcome]} {safe.sentence(step.reason, 120) or VERBS[step.outcome]}" if step else ""
        )
        name = named(commit, context) if commit else context.sha(sha)
        rows.append((name, safe.text(commit.author, 40) if commit else "", seen or "not run"))
    left = len(result.candidates) - len(rows)
    rest = f"`result.json` lists {left:,} more." if left > 0 else ""
    return paragraphs(
        table(("Candidate" if overview.is_fix(result) else "Suspect", "Author", "Seen"), rows), rest
    )


def further(result: Result, context: Context, most: int = MOST_ROWS) -> str:
    rows = []
    for other in result.more[:most]:
        what = first_few(other.tests, 3, safe.code)
        if other.metric:
            what = f"{safe.code(other.metric.name)} {_size(other.metric)}"
        sides = (
            _outcomes([step for step in other.confirmation if step.sha == commit.sha])
            for commit in (other.culprit, other.parent)
        )
        rows.append((named(other.culprit, context), safe.text(other.culprit.author, 40), what, *sides))
    rest = f"`result.json` lists {len(result.more) - most:,} more." if result.more[most:] else ""
    head = (
        ("Other fix", "Author", "Mended") if overview.is_fix(result) else ("Other culprit", "Author", "Broke")
    )
    return paragraphs(table((*head, "There", "At its parent"), rows), rest)


def measurement(result: Result, context: Context, *, chart: bool) -> str:
    metric = result.metric
    if metric is None:
        return ""
    roles = (overview.role(result), "Parent") if result.culprit else ("Bad end", "Good end")
    known = {
        commit.sha: commit for commit in (result.good, result.bad, result.parent, result.culprit) if commit
    }
    rows = [
        (
            role,
            named(known[side.sha], context) if side.sha in known else context.sha(side.sha),
            safe.text(amount(median(side.values), metric.unit), 40) if side.values else "",
            safe.text(_samples(side, metric.unit)),
        )
        for role, side in zip(roles, (metric.after, metric.before), strict=True)
    ]
    return paragraphs(
        f"{safe.code(metric.name)}: {_size(metric)}",
        table(("", "Commit", "Median", "Samples"), rows),
        chart_of(result) if chart else "",
    )


def chart_of(result: Result) -> str:
    return (
        metric_chart(result.metric, result.culprit.sha if result.culprit else None) if result.metric else ""
    )


def pictures(result: Result, context: Context) -> str:
    made = result.pictures
    if made is None:
        return ""
    size = f"{counted(made.changed_pixels, 'pixel')} changed."
    paths = {"Before": made.before, "After": made.after, "Difference": made.difference}
    if context.repository_url:  # The API has no way to attach a picture to a comment.
        names = ", ".join(safe.code(PurePath(path).name) for path in paths.values())
        results = link("the search", context.artifact_url or context.search_url)
        return f"{size} The pictures are with the results of {results}: {names}."
    images = [f"![{name}]({quote(PurePath(path).name, errors='replace')})" for name, path in paths.items()]
    return paragraphs(size, table(list(paths), [images]))


def step_log(result: Result, context: Context, most: int) -> str:
    numbered = list(enumerate(result.steps, 1))
    shown = (
        numbered if len(numbered) <= most else numbered[: most // 2] + numbered[len(numbered) - most // 2 :]
    )
    on_github = {step.sha for step in result.steps if step.phase is not Phase.EXPLAIN}
    turns = any(commit and commit.id for commit in (result.good, result.bad))
    rows = [
        (
            str(number),
            # Explaining runs commits of its own making, which GitHub does not have.
            context.sha(step.sha) if step.sha in on_github and not turns else Context().sha(step.sha),
            step.phase.value,
            f"{SIGNS[step.outcome]} {step.outcome.value}",
            "" if step.value is None else amount(step.value),
            "" if step.exit_code is None else str(step.exit_code),
            duration(step.seconds),
            safe.sentence(step.reason, 120),
            safe.sentence(step.installed, 120),
        )
        for number, step in shown
    ]
    body = table(("Run", "Commit", "Phase", "Outcome", "Value", "Exit", "Time", "Note", "Installed"), rows)
    left = len(numbered) - len(shown)
    rest = f"`result.json` has the {counted(left, 'run')} left out here." if left else ""
    took = duration(result.seconds or sum(step.seconds for step in result.steps))
    return folded(f"Step log: {counted(len(numbered), 'run')} in {took}", paragraphs(body, rest))


def _outcomes(steps: Sequence[Step]) -> str:
    counts = Counter(step.outcome for step in steps)
    if len(steps) > MOST_SIGNS or len(counts) > 1:
        signs = f"{''.join(SIGNS[step.outcome] for step in steps)} " if len(steps) <= MOST_SIGNS else ""
    else:
        signs = f"{SIGNS[steps[0].outcome]} " if steps else ""
    return signs + ", ".join(
        f"{VERBS[outcome]} {count:,} of {len(steps):,}" for outcome, count in counts.items()
    )


def _rate(tally: Tally) -> str:
    share = f" ({tally.failures / tally.runs:.0%})" if tally.runs else ""
    return f"failed {tally.failures:,} of {tally.runs:,}{share}"


def _confidence(probability: float) -> str:
    """Rounded down, so that it never claims more than was shown."""
    return f"{min(probability * 1000 // 1, 999) / 10:g}%"


def _time(steps: Sequence[Step]) -> str:
    return duration(median(step.seconds for step in steps)) if steps else ""


def _size(metric: MetricChange) -> str:
    if not any(metric.before.values):  # There is no percentage of zero.
        return "no longer zero" if any(metric.after.values) else "still zero"
    low, high = map(percent, metric.interval)
    return f"**{percent(metric.change)}**" + ("" if low == high else f" (interval {low} to {high})")


def _samples(side: Samples, unit: str) -> str:
    values = side.values
    if len(values) <= MOST_SAMPLES:
        return ", ".join(amount(value, unit) for value in values)
    return f"{len(values):,}, from {amount(min(values), unit)} to {amount(max(values), unit)}"
