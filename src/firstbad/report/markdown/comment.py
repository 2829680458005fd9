"""The whole comment: the verdict first, the detail folded away."""

import dataclasses
from collections.abc import Sequence
from typing import Any, TypeVar

from firstbad.model import Outcome, Status, counted, short
from firstbad.report import overview, safe
from firstbad.report.figures import first_few
from firstbad.report.markdown import folds, screen
from firstbad.report.markdown.checklist import carry_ticks
from firstbad.report.markdown.context import Context, link
from firstbad.report.markdown.layout import lines, paragraphs
from firstbad.result import Result

MARKER = "<!-- firstbad -->"
BANNER = "> ✅ **Fixed.**"
SHORTENED = "*Shortened to fit. `result.json` has the rest.*"
HEADLINES = {
    Status.FOUND: "Culprit found",
    Status.RANGE: "Untestable commits hide the culprit",
    Status.FLAKY: "The failure is flaky, so no commit is named",
    Status.BAD_PASSES: "Nothing to bisect: the failure did not show",
    Status.GOOD_FAILS: "The good commit fails too, so no commit is named",
    Status.GRADUAL: "The change is gradual: no one commit explains it",
    Status.UNSUPPORTED: "This failure cannot be bisected as it stands",
    Status.INCOMPLETE: "The search stopped before it had an answer",
}
FIX_HEADLINES = {
    Status.FOUND: "Fix found",
    Status.RANGE: "Untestable commits hide the fix",
    Status.BAD_PASSES: "No fix to find: the older commit does not show the failure",
    Status.GOOD_FAILS: "No fix to find: the newer commit fails too",
}
_IDS = ("sha", "candidates", "merge", "judged_by", "direction", "kind")
T = TypeVar("T")


def render(result: Result, context: Context | None = None) -> str:
    context = context or Context()
    result = _redacted(result, context.secrets)
    headline, footer = _headline(result, context), _footer(context)
    # The banner takes no room from the rest, so that it can be put on a comment that was posted earlier.
    top = _top(headline, dataclasses.replace(context, fixed_by=""), result.summary)
    for room in screen.ROOMS:
        shown = [part for part in screen.parts(result, context, room) if part]
        in_view = paragraphs(top, *shown, lines(*["<details>"] * folds.MOST), footer)
        if in_view.count("\n") < overview.MOST_LINES - 1 and _fits(in_view, context):
            break
    top = _top(headline, context, result.summary)
    for sizes in folds.SIZES:
        parts = [*shown, lines(*folds.folds(result, context, room, sizes))]
        body = paragraphs(top, *parts, footer if sizes is folds.SIZES[0] else f"{SHORTENED} {footer}")
        if _fits(body, context):
            break
    while parts and not _fits(body, context):  # Whole parts go, so that no fence or fold is left open.
        parts.pop()
        body = paragraphs(top, *parts, SHORTENED)
    return carry_ticks(context.previous, f"{body}\n")


def title(result: Result) -> str:
    """For an issue. A title is shown as typed, but GitHub finds mentions in it."""
    if culprit := result.culprit:
        subject = safe.one_line(safe.redact(culprit.label or culprit.subject), 120)
        words = f"{_first(result)} commit: {short(culprit.sha)} {subject}"
    else:
        words = f"firstbad: {safe.one_line(safe.redact(_verdict(result)))}"
    return words.replace("@", f"@{safe.JOINER}")


def notice(headline: str, *sentences: str, context: Context | None = None, block: str = "") -> str:
    """A comment with no result: progress, the usage, or the reason for declining."""
    context = context or Context()
    headline, block, *rest = _redacted((headline, block, *sentences[:10]), context.secrets)
    top = _top(safe.sentence(headline, 200), context, *rest)
    return paragraphs(top, block and safe.block(block, lines=30), _footer(context)) + "\n"


def mark_fixed(body: str, sha: str, context: Context | None = None) -> str:
    """Put the banner on a comment that was posted earlier, under its markers."""
    lines = body.replace("\r\n", "\n").split("\n")
    top = next((n for n, line in enumerate(lines) if line and not line.startswith("<!--")), len(lines))
    if top < len(lines) and lines[top].startswith(BANNER):
        return body
    return paragraphs(
        "\n".join(lines[:top]).strip(), _banner(sha, context or Context()), "\n".join(lines[top:])
    )


def _redacted(value: T, secrets: Sequence[str]) -> T:
    """Before any escaping or shortening, which would hide a secret from the search for it."""
    found: Any = value
    if type(found) is str:
        found = safe.redact(safe.printable(safe.redact(found, secrets)), secrets)
    elif isinstance(found, tuple):
        found = tuple(_redacted(item, secrets) for item in found)
    elif dataclasses.is_dataclass(found) and not isinstance(found, type):
        texts = {name: _redacted(item, secrets) for name, item in vars(found).items() if name not in _IDS}
        found = dataclasses.replace(found, **texts)
    return found  # type: ignore[no-any-return]


def _fits(body: str, context: Context) -> bool:
    return len(body.encode()) < context.limit


def _top(headline: str, context: Context, *sentences: str) -> str:
    return paragraphs(
        context.marker or MARKER,
        context.fixed_by and _banner(context.fixed_by, context),
        f"### {headline}",
        *map(safe.sentence, (_redacted(context.lead, context.secrets), *sentences)),
    )


def _banner(sha: str, context: Context) -> str:
    return f"{BANNER} It passes again at {context.sha(sha)}."


def _verdict(result: Result) -> str:
    is_fix, left = overview.is_fix(result), len(result.candidates)
    if proved := overview.proved_drift(result):
        releases = first_few(proved, 2, overview.release)
        return f"Broken by {releases}, not by a commit"
    if result.status is Status.RANGE and left:
        return f"The {overview.role(result).lower()} is one of {counted(left, 'commit')}"
    if result.status is Status.INCOMPLETE and left:
        return f"The search stopped with {counted(left, 'candidate' if is_fix else 'suspect')} left"
    if result.status is Status.BAD_PASSES and result.metric:
        return "Nothing to bisect: the number is no worse"
    at_good = {step.outcome for step in result.steps if result.good and step.sha == result.good.sha}
    if result.status is Status.GOOD_FAILS and at_good <= {Outcome.PASS}:  # Such as when the ends are swapped.
        return f"No {'fix' if is_fix else 'culprit'} was found between these ends"
    return (HEADLINES | FIX_HEADLINES if is_fix else HEADLINES)[result.status]


def _first(result: Result) -> str:
    return "First fixed" if overview.is_fix(result) else "First bad"


def _headline(result: Result, context: Context) -> str:
    culprit = result.culprit
    if culprit is None:
        return safe.text(_verdict(result))
    if culprit.id is not None:
        return f"{_first(result)} turn: {safe.text(culprit.label or culprit.subject, 120)} ({context.commit(culprit)})"
    number = context.pull_request
    pull = f" in {context.link(f'#{number:d}', 'pull', str(number))}" if number else ""
    author = context.author(culprit)
    others = (
        f", and {counted(len(result.more), 'more commit' if overview.is_fix(result) else 'more culprit')}"
        if result.more
        else ""
    )
    return f"{_first(result)} commit: {context.commit(culprit)}{pull}{author and f' by {author}'}{others}"


def _footer(context: Context) -> str:
    runs = (
        ("the red run", context.run_url),
        ("the search and its logs", context.search_url),
        ("download the result and predicate", context.artifact_url),
    )
    return f"<sub>{' · '.join(['firstbad', *(link(label, url) for label, url in runs if url)])}</sub>"
