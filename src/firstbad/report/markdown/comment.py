"""The whole comment: the verdict first, the detail folded away."""

import dataclasses
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any, NamedTuple, TypeVar

from firstbad.model import Outcome, Status, counted, short
from firstbad.report import safe
from firstbad.report.figures import first_few
from firstbad.report.markdown import evidence
from firstbad.report.markdown.checklist import carry_ticks, checklist
from firstbad.report.markdown.context import Context, link
from firstbad.report.markdown.layout import bullets, folded, left_out, paragraphs, section
from firstbad.report.messages.next_steps import revert_verdict
from firstbad.result import Bump, Hunk, Result

MARKER = "<!-- firstbad -->"
BANNER = "> ✅ **Fixed.**"
SHORTENED = "*Shortened to fit. `result.json` has the rest.*"
HEADLINES = {
    Status.FOUND: "Culprit found",
    Status.RANGE: "Untestable commits hide the culprit",
    Status.FLAKY: "The check is flaky, so no commit is named",
    Status.BAD_PASSES: "Nothing to bisect: the failure did not show",
    Status.GOOD_FAILS: "The good commit fails too, so no commit is named",
    Status.GRADUAL: "The change is gradual: no one commit explains it",
    Status.UNSUPPORTED: "This check cannot be bisected as it stands",
    Status.INCOMPLETE: "The search stopped before it had an answer",
}
_IDS = ("sha", "candidates", "merge", "judged_by")
T = TypeVar("T")


class Sizes(NamedTuple):
    """How much of each list and block to show."""

    lines: int
    hunks: int
    items: int
    steps: int
    chart: bool


SIZES = (Sizes(40, 8, 60, 200, True), Sizes(16, 3, 30, 40, True), Sizes(6, 1, 10, 0, False))


def render(result: Result, context: Context | None = None) -> str:
    context = context or Context()
    result = _redacted(result, context.secrets)
    verdict = _top(_headline(result, context), context, result.summary)
    for sizes in SIZES:
        parts = [part for part in _parts(result, context, sizes) if part]
        body = paragraphs(verdict, *parts, "" if sizes is SIZES[0] else SHORTENED)
        if _fits(body, context):
            break
    while parts and not _fits(body, context):  # Whole parts go, so that no fence or fold is left open.
        parts.pop()
        body = paragraphs(verdict, *parts, SHORTENED)
    return carry_ticks(context.previous, f"{body}\n")


def title(result: Result) -> str:
    """For an issue. A title is shown as typed, but GitHub finds mentions in it."""
    culprit = result.culprit
    if culprit is None:
        return f"firstbad: {_verdict(result)}"
    subject = safe.one_line(safe.redact(culprit.label or culprit.subject), 120)
    return f"First bad commit: {short(culprit.sha)} {subject}".replace("@", f"@{safe.JOINER}")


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
    return f"{BANNER} The check passes again at {context.sha(sha)}."


def _verdict(result: Result) -> str:
    if result.status is Status.RANGE and result.candidates:
        return f"The culprit is one of {counted(len(result.candidates), 'commit')}"
    if result.status is Status.INCOMPLETE and result.candidates:
        return f"The search stopped with {counted(len(result.candidates), 'suspect')} left"
    if result.status is Status.BAD_PASSES and result.metric:
        return "Nothing to bisect: the number is no worse"
    return HEADLINES[result.status]


def _headline(result: Result, context: Context) -> str:
    culprit = result.culprit
    if culprit is None:
        return _verdict(result)
    if culprit.id is not None:
        return (
            f"First bad turn: {safe.text(culprit.label or culprit.subject, 120)} ({context.commit(culprit)})"
        )
    number = context.pull_request
    pull = f" in {context.link(f'#{number:d}', 'pull', str(number))}" if number else ""
    author = context.author(culprit)
    others = f", and {counted(len(result.more), 'more culprit')}" if result.more else ""
    return f"First bad commit: {context.commit(culprit)}{pull}{author and f' by {author}'}{others}"


def _parts(result: Result, context: Context, sizes: Sizes) -> list[str]:
    """In the order of reading, which is also the order of importance."""
    found = result.status is Status.FOUND
    suspects = (
        evidence.suspects(result, context) if result.status in (Status.RANGE, Status.INCOMPLETE) else ""
    )
    if result.metric:
        runs = paragraphs(suspects, evidence.measurement(result, context, chart=sizes.chart))
    else:
        runs = evidence.confirmation(result, context) if found else suspects or evidence.ends(result, context)
    next_steps = [safe.sentence(step) for step in result.next_steps[:10]]
    return [
        runs,
        _remarks(result, context),
        evidence.pictures(result, context),
        _failure(result),
        _changes(result, context, sizes),
        section("Fix route" if found else "What to do", bullets(next_steps), _revert(result, context)),
        section("More culprits", evidence.further(result, context)),
        section("Blast radius", checklist(result.blast_radius, sizes.items)),
        section("Reproduce", _reproduce(result, context)),
        _notes(result, sizes),
        evidence.step_log(result, context, sizes.steps) if sizes.steps else "",
        _footer(context),
    ]


def _remarks(result: Result, context: Context) -> str:
    merged = result.merge and result.culprit and result.merge != result.culprit.sha
    sentences = (
        f"It came in with the merge {context.sha(result.merge)}." if result.merge and merged else "",
        "A person judged each step; no check was run." if result.judged_by == "person" else "",
        "⏳ Still looking for the guilty lines and trying a revert." if context.explaining else "",
    )
    return " ".join(filter(None, sentences))


def _failure(result: Result) -> str:
    """The list of tests is left out when the output below it begins with the only one."""
    is_in_output = tuple(result.failure.splitlines()[:1]) == result.tests
    output = result.failure and safe.block(result.failure, lines=12)
    return section("Failure", "" if is_in_output else first_few(result.tests, 5, safe.code), output)


def _changes(result: Result, context: Context, sizes: Sizes) -> str:
    total = len(result.hunks)
    heading = "Guilty change" if total == 1 else f"Guilty changes: {total:,} hunks together"
    hunks = [_hunk(hunk, result, context, sizes) for hunk in result.hunks[: sizes.hunks]]
    more = folded(counted(len(hunks) - 2, "more hunk"), paragraphs(*hunks[2:]))
    turn = result.diff and safe.block(result.diff, "diff", lines=sizes.lines * 4)
    return paragraphs(
        section(heading, *hunks[:2], more, left_out(total - len(hunks), "hunk")),
        section("Dependencies changed", _bumps(result.bumps, sizes.items)),
        folded("All that the turn changed", turn) if hunks else section("What the turn changed", turn),
    )


def _bumps(bumps: Sequence[Bump], most: int) -> str:
    lines = [_bump(bump) for bump in bumps[:most]]
    rest = f"`result.json` has {len(bumps) - most:,} more." if bumps[most:] else ""
    return paragraphs(bullets(lines[:5]), folded(f"{len(lines) - 5} more", bullets(lines[5:])), rest)


def _hunk(hunk: Hunk, result: Result, context: Context, sizes: Sizes) -> str:
    lines = "" if hunk.start < 1 else f"{hunk.start}-{hunk.end}" if hunk.end > hunk.start else str(hunk.start)
    place = safe.code(f"{hunk.path}:{lines}" if lines else hunk.path)
    commit = result.parent if hunk.diff.startswith("deleted file") else result.culprit
    if commit and commit.id is None:
        anchor = f"?plain=1#L{lines.replace('-', '-L')}" if lines else ""
        place = context.link(place, "blob", commit.sha, hunk.path, anchor=anchor)
    inside = f" in {safe.code(hunk.function, 100)}" if hunk.function else ""
    return paragraphs(f"{place}{inside}", safe.block(hunk.diff, "diff", lines=sizes.lines))


def _bump(bump: Bump) -> str:
    before, after = (safe.code(version, 60) if version else "" for version in (bump.before, bump.after))
    if bump.before is None or bump.after is None:
        move = f"added {after}" if bump.before is None else f"removed {before}"
    else:
        move = f"{before or 'any version'} → {after or 'any version'}"
    return f"{safe.code(bump.package)} {move.strip()} in {safe.code(bump.path)}"


def _revert(result: Result, context: Context) -> str:
    revert = result.revert
    if revert is None:
        return ""
    outcome = revert.outcome if revert.applies else Outcome.FAIL
    sign = f"{evidence.SIGNS[outcome]} " if outcome else ""
    on = f" on {context.commit(result.bad)}" if result.bad else ""
    return f"Revert tried{on} in a scratch tree: {sign}{revert_verdict(revert, result)}."


def _reproduce(result: Result, context: Context) -> str:
    command = f"The check: {safe.code(result.command, 300)}"
    if not result.command or " -- " in result.reproduce:  # That line already ends with it.
        command = ""
    elif "\n" in result.command.strip():
        command = folded("The check", safe.block(result.command, "sh", lines=20))
    script = ""
    if result.predicate:
        path = PurePath(result.predicate).name if context.repository_url else result.predicate
        script = f"{safe.code(path, 500)} runs the check in a checkout, and works with `git bisect run`."
    search = result.reproduce and safe.block(result.reproduce, "sh", lines=20, width=2000)
    return paragraphs(search, command, script)


def _notes(result: Result, sizes: Sizes) -> str:
    notes = bullets(safe.sentence(note) for note in result.notes[: sizes.items])
    if result.status is Status.FOUND and len(result.notes) > 3:
        return folded(f"{len(result.notes):,} notes on this search", notes)
    return section("Notes", notes)


def _footer(context: Context) -> str:
    runs = (("the red run", context.run_url), ("the search and its logs", context.search_url))
    return f"<sub>{' · '.join(['firstbad', *(link(label, url) for label, url in runs if url)])}</sub>"
