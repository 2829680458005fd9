"""Any result as one HTML page that needs no other file, no network and no script."""

import base64
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path
from statistics import median

from firstbad.model import Commit, Status, counted, short
from firstbad.report import overview
from firstbad.report.figures import amount, first_few, movement
from firstbad.report.html.chart import metric_svg
from firstbad.report.messages.next_steps import revert_verdict
from firstbad.report.safe import printable
from firstbad.result import Bump, Drift, FurtherCulprit, Hunk, MetricChange, Odds, Pictures, Result, Step

MAX_PICTURE_BYTES = 32 * 1024 * 1024
MAX_CHARTS = 12
BLOCK_LINES = 12
ROWS = 10
_PNG = b"\x89PNG\r\n\x1a\n"
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
:root { color-scheme: light dark; --ink: #1f2328; --soft: #59636e; --line: #d1d9e0; --well: #f6f8fa;
  --ground: #fff; --blue: #0969da; --red: #cf222e; --green: #1a7f37 }
@media (prefers-color-scheme: dark) { :root { --ink: #f0f6fc; --soft: #9198a1; --line: #3d444d;
  --well: #151b23; --ground: #0d1117; --blue: #4493f8; --red: #f85149; --green: #3fb950 } }
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--ground);
  max-width: 60rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.35rem; line-height: 1.35; margin: .3rem 0 1rem }
h2 { font-size: 1.05rem; margin: 1.2rem 0 .5rem; border-bottom: 1px solid var(--line) }
code, pre { font: .9em ui-monospace, monospace; background: var(--well); border-radius: 5px }
code { padding: .1em .3em } pre { padding: .8em; overflow-x: auto }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: .3em .8em .3em 0; border-bottom: 1px solid var(--line) }
th, figcaption, .status, .skip { color: var(--soft) } .fail { color: var(--red) } .pass { color: var(--green) }
summary { cursor: pointer; margin: .5rem 0; font-weight: 600 }
ul.checklist { list-style: none; padding-left: 0 } pre span { display: block }
.pictures { display: grid; gap: 1rem; grid-template-columns: repeat(auto-fit, minmax(min(24rem, 100%), 1fr)) }
figure { margin: 0 } img { max-width: 100%; border: 1px solid var(--line) }
svg { width: 100%; font: 12px ui-monospace, monospace } svg text { fill: var(--soft) }
.grid { stroke: var(--line) } .trend { fill: none; stroke: var(--blue); stroke-width: 1.5 }
.commit { fill: var(--blue) } .culprit, .culprit text { fill: var(--red) } .sample { opacity: .3 }
.marker { stroke: var(--red); stroke-dasharray: 4 4 }
"""


def render(result: Result) -> str:
    culprit = result.culprit.sha if result.culprit else None
    headline = f"firstbad: {result.status}" + (f" {short(culprit)}" if culprit else "")
    effort = f"{counted(len(result.steps), 'run')} in {amount(result.seconds, 's')}"
    body = [
        f'<p class="status">firstbad · {result.status} · {effort}</p><h1>{_sentence(result.summary)}</h1>',
        _commits(result),
        _section("Measurements", _metric(result.metric, culprit) if result.metric else ""),
        _section("Pictures", _pictures(result.pictures) if result.pictures else ""),
        _section("Evidence", _odds(result.odds, overview.role(result)) if result.odds else ""),
        _section("Candidates", _candidates(result)),
        _failure(result),
        *(f"<p><b>{_text(title)}</b> {_sentence(text)}</p>" for title, text in overview.packages(result, 3)),
        *(_hunk(result, hunk, BLOCK_LINES) for hunk in overview.hunks_in_view(result, 1)),
        _next(result),
        _section(overview.checklist_title(result), _checklist(result)),
        *(_further(further, at < MAX_CHARTS) for at, further in enumerate(result.more)),
        _fold("Other options", _list(map(_sentence, overview.other_options(result)))),
        _fold("All changes", _changes(result)),
        _fold(
            counted(len(result.notes), "note"),
            _list(map(_sentence, result.notes)),
            not result.culprit and len(result.notes) <= 3,
        ),
        _fold("Reproduce", _block(result.reproduce or result.command)),
        _runs("Confirmation", result.confirmation, result.metric),
        _runs("All runs", result.steps, result.metric),
    ]
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"<title>{_text(headline)}</title><style>{_STYLE}</style></head>\n<body>\n"
        + printable("\n".join(filter(None, body)))
        + "\n</body></html>\n"
    )


def _commits(result: Result) -> str:
    roles = {overview.role(result): result.culprit, "Parent": result.parent}
    runs: Sequence[Step] = result.confirmation
    if not result.culprit:
        roles, runs = {"Good": result.good, "Bad": result.bad}, overview.runs_of_today(result)
    rows = [(role, *_commit(commit), _tally(runs, commit)) for role, commit in roles.items() if commit]
    return _table(("", "Commit", "Subject", "Author", "Runs"), rows)


def _tally(runs: Sequence[Step], commit: Commit) -> str:
    counts = Counter(step.outcome for step in runs if step.sha == commit.sha)
    return ", ".join(
        f'<span class="{outcome}">{count:,} {outcome}</span>' for outcome, count in counts.items()
    )


def _commit(commit: Commit) -> tuple[str, str, str]:
    return _code(commit.id or short(commit.sha)), _text(commit.label or commit.subject), _text(commit.author)


def _candidates(result: Result) -> str:
    if result.status not in (Status.RANGE, Status.INCOMPLETE):
        return ""
    others = len(result.candidates) - len(result.suspects[:ROWS])
    rest = f"<p>And {counted(others, 'more commit')}, listed in result.json.</p>" if others > 0 else ""
    return (
        _table(("Commit", "Subject", "Author"), [_commit(commit) for commit in result.suspects[:ROWS]]) + rest
    )


def _metric(metric: MetricChange, culprit: str | None, chart: bool = True) -> str:
    rows = [
        (
            f"{role} {_code(short(samples.sha))}",
            _text(amount(median(samples.values), metric.unit)),
            _text(", ".join(amount(value, metric.unit) for value in samples.values)),
        )
        for role, samples in (("Before", metric.before), ("After", metric.after))
        if samples.values
    ]
    summary = f"<p>{_code(metric.name)} went {_text(movement(metric))}.</p>" if len(rows) == 2 else ""
    return summary + (metric_svg(metric, culprit) if chart else "") + _table(("", "Median", "Samples"), rows)


def _pictures(pictures: Pictures) -> str:
    shown = {
        "Before": pictures.before,
        "After": pictures.after,
        f"Difference: {counted(pictures.changed_pixels, 'pixel')}": pictures.difference,
    }
    figures = (
        f"<figure><figcaption>{name}</figcaption>{_image(path, name)}</figure>"
        for name, path in shown.items()
    )
    return f'<div class="pictures">{"".join(figures)}</div>'


def _image(path: str, name: str) -> str:
    """A stored result may name any path, so only a PNG file is taken in."""
    try:
        fits = Path(path).is_file() and Path(path).stat().st_size <= MAX_PICTURE_BYTES
        data = Path(path).read_bytes() if fits else b""
    except (OSError, ValueError):
        data = b""
    if not data.startswith(_PNG):
        return f"<p>{_code(path)} is missing.</p>"
    return f'<img alt="{name}" src="data:image/png;base64,{base64.b64encode(data).decode()}">'


def _odds(odds: Odds, named: str) -> str:
    rows = [
        (role, str(tally.failures), str(tally.runs))
        for role, tally in ((named, odds.culprit), ("Parent", odds.parent))
    ]
    return _table(("", "Failures", "Runs"), rows) + f"<p>Confidence: {100 * odds.confidence:g}%.</p>"


def _further(further: FurtherCulprit, chart: bool) -> str:
    sha, subject, author = _commit(further.culprit)
    content = f"<p>{sha} {subject}, by {author}</p>" + _list(map(_code, further.tests))
    if further.metric:
        content += _metric(further.metric, further.culprit.sha, chart)
    content += _runs("Confirmation", further.confirmation, further.metric)
    return _fold(f"Also {sha} {subject}", content)


def _failure(result: Result) -> str:
    tests = [] if result.metric else overview.unnamed_tests(result)
    step = overview.unnamed_step(result)
    named = first_few(tests, 3, _code) or (step and f"the step {_code(step)}")
    return (named and f"<p><b>{overview.failing_label(result)}</b> {named}</p>") + _block(
        overview.failure(result, BLOCK_LINES)
    )


def _hunk(result: Result, hunk: Hunk, most: int) -> str:
    inside, remark = hunk.function and f" in {_code(hunk.function)}", overview.hunk_remark(result, hunk)
    heading = f"<b>{overview.hunk_title(result, hunk)}</b> {_code(overview.place(hunk))}{inside}"
    return f"<p>{heading}{remark and f' ({_text(remark)})'}</p>{_diff(overview.diff_of(result, hunk, most))}"


def _diff(diff: str) -> str:
    colours = {"-": "fail", "+": "pass"}
    rows = (f'<span class="{colours.get(row[:1], "")}">{_text(row)}\n</span>' for row in diff.split("\n"))
    return diff and f"<pre>{''.join(rows)}</pre>"


def _next(result: Result) -> str:
    step = " ".join(map(_sentence, overview.next_step(result)))
    tried = overview.revert_to_tell(result)
    revert = f" A revert was tried: {revert_verdict(tried, result)}." if tried else ""
    return (step or revert) and f"<p>{step and '<b>Next:</b> '}{step}{revert}</p>"


def _checklist(result: Result) -> str:
    items = "".join(
        f'<li><label><input type="checkbox"> <b>{overview.label(item)}</b> {_code(item.target)}: '
        f"{_sentence(item.reason)}</label></li>"
        for item in overview.checklist(result)
    )
    return items and f'<ul class="checklist">{items}</ul>'


def _changes(result: Result) -> str:
    hunks = "".join(_hunk(result, hunk, len(hunk.diff)) for hunk in overview.hunks(result))
    versions: list[Bump | Drift] = [*result.drift, *result.bumps]
    return hunks + _list(_sentence(overview.moved(change)) for change in versions) + _diff(result.diff)


def _runs(title: str, steps: Sequence[Step], metric: MetricChange | None) -> str:
    unit = metric.unit if metric else ""
    rows = [
        (
            _code(short(step.sha)),
            step.phase,
            f'<span class="{step.outcome}">{step.outcome}</span>',
            _text(amount(step.seconds, "s")),
            _sentence("; ".join(filter(None, (step.reason, step.installed))))
            if step.value is None
            else _text(amount(step.value, unit)),
        )
        for step in steps
    ]
    table = _table(("Commit", "Phase", "Outcome", "Time", ""), rows)
    return _fold(f"{title} ({len(rows):,})", table)


def _fold(title: str, content: str, is_open: bool = False) -> str:
    return content and f"<details{' open' * is_open}><summary>{title}</summary>{content}</details>"


def _section(title: str, content: str) -> str:
    return content and f"<h2>{title}</h2>{content}"


def _table(heads: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    head = "".join(f"<th>{cell}</th>" for cell in heads)
    lines = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return lines and f"<table><tr>{head}</tr>{lines}</table>"


def _list(items: Iterable[str]) -> str:
    lines = "".join(f"<li>{item}</li>" for item in items)
    return lines and f"<ul>{lines}</ul>"


def _text(text: str) -> str:
    return escape(printable(text))


def _code(text: str) -> str:
    return f"<code>{_text(text)}</code>"


def _block(text: str) -> str:
    return text and f"<pre>{_text(text)}</pre>"


def _sentence(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", _text(text))
