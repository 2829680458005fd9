"""Maps the names that GitHub shows back to the jobs and steps of the file."""

from collections.abc import Sequence

from firstbad.workflow.expressions.evaluate import Scope
from firstbad.workflow.expressions.pending import pending
from firstbad.workflow.expressions.template import references, split
from firstbad.workflow.expressions.values import MARK, ExpressionError, to_text
from firstbad.workflow.jobs.legs import Leg
from firstbad.workflow.steps.names import first_line, step_name, step_template

_ANYTHING = pending("ANYTHING")


def legs_named(legs: Sequence[Leg], name: str) -> list[Leg]:
    """The legs that an API name, a YAML key or a job's plain name means. Exact names come first."""
    name = name.strip()
    tests = (
        lambda leg: leg.key == name and not leg.matrix,
        lambda leg: name in (leg.name, f"{leg.name[:97]}..."),
        lambda leg: f"{leg.key}/".startswith(f"{name.replace(' / ', '/')}/"),
        lambda leg: name.lower() in _other_names(leg),
    )
    for test in tests:
        if found := list(filter(test, legs)):
            return found
    return [legs[index] for index in _best_fits([_leg_patterns(leg) for leg in legs], name)]


def _other_names(leg: Leg) -> set[str]:
    written = [link.job.name for link in leg.chain]
    names = (leg.name, leg.key, leg.job.key, leg.own_name, " / ".join(written), written[0], written[-1])
    return {name.lower() for name in names}


def _leg_patterns(leg: Leg) -> list[str]:
    plain, suffixed = [], []
    for link in leg.chain:
        base = _pattern(link.job.name, link.scope)
        values = ", ".join(link.cell.shown) if link.cell else _ANYTHING
        suffixed.append(f"{base} ({values})" if values else base)
        plain.append(base if "${{" in link.job.name else suffixed[-1])
    elsewhere = f" / {_ANYTHING}" if leg.job.uses else ""
    return [" / ".join(links) + elsewhere for links in (plain, suffixed)]


def steps_named(leg: Leg, name: str) -> list[int]:
    """The indexes of the steps that an API name or an id means."""
    name, scope, steps = first_line(name), leg.name_scope, leg.job.steps
    names = [step_name(step, scope) for step in steps]
    for found in (
        [index for index, text in enumerate(names) if text == name],
        [index for index, step in enumerate(steps) if step.id == name],
        [index for index, text in enumerate(names) if text.lower() in (name.lower(), f"run {name.lower()}")],
    ):
        if found:
            return found
    return _best_fits([[first_line(_pattern(step_template(step), scope))] for step in steps], name)


def _pattern(template: str, scope: Scope) -> str:
    """The text, with a mark for each expression that the file alone does not settle."""
    try:
        pieces = split(template)
        for index in range(1, len(pieces), 2):
            read = {path[0] for path in references({"if": pieces[index]})}
            settled = read and read <= {"matrix", "strategy", "inputs"}
            pieces[index] = to_text(scope.evaluate(pieces[index])) if settled else _ANYTHING
    except ExpressionError:
        return template.partition("${{")[0] + _ANYTHING
    return "".join(pieces).strip()


def _best_fits(choices: Sequence[Sequence[str]], name: str) -> list[int]:
    """The indexes of the choices with a pattern that fits, and spells out most of the name."""
    scores = [
        max(
            (len(MARK.sub("", pattern)[: len(name)]) for pattern in patterns if _fits(pattern, name)),
            default=-1,
        )
        for patterns in choices
    ]
    best = max(scores, default=-1)
    return [index for index, score in enumerate(scores) if score == best >= 0]


def _fits(pattern: str, name: str) -> bool:
    first, *rest = MARK.split(pattern)[::2]
    if name.endswith("...") and len(name) >= 100:
        return first.startswith(name[:-3]) or (bool(rest) and name.startswith(first))
    if not rest or not name.startswith(first.rstrip()):
        return name == first
    position = len(first.rstrip())
    for piece in rest[:-1]:
        if (position := name.find(piece, position)) < 0:
            return False
        position += len(piece)
    return name[position:].endswith(rest[-1])
