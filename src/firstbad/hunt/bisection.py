"""Narrows a span to two neighbouring commits: ask the descent, have the mode test, and ask again."""

from functools import partial

from firstbad.errors import Stopped
from firstbad.git.repo import GitError
from firstbad.hunt.merges import Descent, FixDescent
from firstbad.hunt.modes.mode import Mode, Span
from firstbad.hunt.progress import Window
from firstbad.hunt.runs import evidence
from firstbad.hunt.runs.target import Target
from firstbad.hunt.weights import weights
from firstbad.model import Outcome
from firstbad.search.line import Flip, Probe, runs_needed


def bisect(mode: Mode, target: Target, span: Span, told: dict[str, Outcome]) -> Flip:
    """`told` gathers the outcomes that the mode gave and that no run shows."""
    session = mode.session
    kind = FixDescent if target.finds_fix else Descent
    descent = kind(session.graph(target), span.commits, partial(weights, session, target))
    if span.proof:
        return _descend(mode, target, span, descent, dict.fromkeys(span.commits[1:-1], Outcome.SKIP))
    while (flip := _descend(mode, target, span, descent, told)).candidates:
        # A shortcut may be what made a commit untestable.
        runs = {sha: session.runs_at(sha) for sha in flip.candidates[:-1]}
        doubted = [sha for sha, made in runs.items() if made and not any(map(evidence.is_clean, made))]
        if not doubted:
            break
        mode.test(target, span, Probe((doubted[0],), span.line, span.low, span.high, decisive=True), {})
    session.suspect(flip.passing, flip.failing)
    return flip


def _descend(
    mode: Mode,
    target: Target,
    span: Span,
    descent: Descent,
    told: dict[str, Outcome],
) -> Flip:
    session, width = mode.session, mode.width(target)
    while True:
        known = {**told, **mode.outcomes(target)}
        advice = descent.advise(known, width)
        if isinstance(advice, Flip):
            return advice
        to_go = runs_needed(advice.high - advice.low, width) * width + 2 * session.options.confirm
        session.listener.narrowed(Window(advice.line, advice.low, advice.high, to_go))
        try:
            told |= mode.test(target, span, advice, known)
        except (Stopped, GitError):
            session.suspect(*descent.bounds({**told, **mode.outcomes(target)}))
            raise
