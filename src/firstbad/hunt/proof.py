"""From a line whose ends differ to the commits that are proved to make the difference."""

from collections.abc import Sequence
from dataclasses import replace

from firstbad.conclusions import Conclusion, Found, Proof, Range
from firstbad.errors import Stopped
from firstbad.hunt.bisection import bisect
from firstbad.hunt.modes.mode import Mode, Span
from firstbad.hunt.runs.session import Session
from firstbad.hunt.runs.target import Target
from firstbad.model import Outcome
from firstbad.report.messages import search as messages
from firstbad.search.line import Flip

Findings = list[Found | Range]


def search_line(
    mode: Mode, target: Target, line: tuple[str, ...], merge: Span | None = None
) -> Findings | Conclusion | Target:
    """A target is what to hunt instead, and a conclusion why nobody is named."""
    spans = mode.narrow(target, line, merge)
    if isinstance(spans, Conclusion):
        return spans
    findings: Findings = []
    for span in spans:
        found = _inside(mode, target, span, span.proof) if span.proof else _prove(mode, target, span)
        if not isinstance(found, list):
            return found
        findings += found
    return findings


def _prove(mode: Mode, target: Target, span: Span) -> Findings | Conclusion | Target:
    flip = bisect(mode, target, span)
    if instead := mode.refocus(target, flip):
        return instead
    proof = mode.confirm(target, span, flip)
    assert proof
    if isinstance(proof, Conclusion):
        return proof
    return mode.refocus(target, flip) or [_finding(mode.session, flip, proof)]


def _inside(mode: Mode, target: Target, span: Span, proof: Proof) -> Findings:
    """The span is proved. If going into its merges proves nothing more, it stands."""
    session, graph = mode.session, mode.session.graph(target)
    passing, failing = span.ends
    outer = Flip(passing, failing, span.commits[1:] if span.high - span.low > 1 else ())
    try:
        flip = bisect(mode, target, span)
        if flip.merge is None:
            return [_finding(session, flip, proof)]
        older = graph.ancestors([passing])  # A branch may have merged main, and its earlier changes with it.
        inner = None if flip.failing in older else mode.confirm(target, span, flip)
        if isinstance(inner, Proof):
            return [_finding(session, flip, inner)]
        # Several of the branch's commits may each have a share.
        shares = search_line(mode, target, flip.branch, span)
        named = [each for each in shares if isinstance(each, Found)] if isinstance(shares, Sequence) else []
        if brought := [replace(each, merge=flip.merge) for each in named if each.culprit not in older]:
            return list(brought)
    except Stopped as stop:
        session.note(messages.stopped_inside_merge(stop))
    return [_finding(session, outer, proof)]


def _finding(session: Session, flip: Flip, proof: Proof) -> Found | Range:
    if not flip.candidates:
        return Found(flip.failing, flip.passing, flip.merge, flip.together, proof=proof)
    hidden = set(flip.candidates)
    skips = (seen for seen in session.observations if seen.outcome is Outcome.SKIP and seen.sha in hidden)
    reasons = tuple(dict.fromkeys(seen.verdict.reason for seen in skips))
    return Range(
        flip.passing,
        flip.failing,
        flip.candidates,
        reasons,
        proof=replace(proof, tests=proof.tests if proof.metric else None),
    )
