"""Maps the names that GitHub shows back to the jobs and steps of the file."""

from collections.abc import Sequence

from firstbad.workflow.expressions.evaluate import Scope
from firstbad.workflow.expressions.pending import pending, shown
from firstbad.workflow.expressions.template import fill_text, references, split
from firstbad.workflow.expressions.values import MARK, ExactNames, ExpressionError, to_text
from firstbad.workflow.jobs.legs import Leg
from firstbad.workflow.syntax.model import StepDefinition, mapping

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
    return [legs[place] for place in _best_fits([_leg_patterns(leg) for leg in legs], name)]


def _other_names(leg: Leg) -> set[str]:
    written = [to_text(link.job.data.get("name")).strip() or link.job.key for link in leg.chain]
    names = (leg.name, leg.key, leg.job.key, leg.own_name, " / ".join(written), written[0], written[-1])
    return {name.lower() for name in names}


def _leg_patterns(leg: Leg) -> list[str]:
    plain, suffixed = [], []
    for link in leg.chain:
        template = to_text(link.job.data.get("name")).strip() or link.job.key
        base = _pattern(template, link.scope)
        values = ", ".join(link.cell.shown) if link.cell else _ANYTHING
        suffixed.append(f"{base} ({values})" if values else base)
        plain.append(base if "${{" in template else suffixed[-1])
    elsewhere = f" / {_ANYTHING}" if leg.job.uses else ""
    return [" / ".join(links) + elsewhere for links in (plain, suffixed)]


def step_template(step: StepDefinition) -> str:
    return step.text("name").strip() or f"Run {step.uses or step.run.strip()}"


def step_name(step: StepDefinition, scope: Scope) -> str:
    """The name as GitHub shows it."""
    template = step_template(step)
    try:
        text = fill_text(template, scope)
    except ExpressionError:
        text = template
    return shown(_first_line(text))


def name_scope(leg: Leg) -> Scope:
    """What a step's name can see before any step has run."""
    written = {**mapping(leg.workflow.data.get("env")), **mapping(leg.job.data.get("env"))}
    return leg.scope.but(
        env=ExactNames({name: leg.loose_text(to_text(item)) for name, item in written.items()})
    )


def steps_named(leg: Leg, name: str) -> list[int]:
    """The places of the steps that an API name or an id means."""
    name, scope, steps = _first_line(name), name_scope(leg), leg.job.steps
    names = [step_name(step, scope) for step in steps]
    for found in (
        [place for place, text in enumerate(names) if text == name],
        [place for place, step in enumerate(steps) if step.id == name],
        [place for place, text in enumerate(names) if text.lower() in (name.lower(), f"run {name.lower()}")],
    ):
        if found:
            return found
    return _best_fits([[_first_line(_pattern(step_template(step), scope))] for step in steps], name)


def _first_line(text: str) -> str:
    return text.strip().partition("\n")[0].strip()


def _pattern(template: str, scope: Scope) -> str:
    """The text, with a mark for each expression that the file alone does not settle."""
    try:
        pieces = split(template)
        for place in range(1, len(pieces), 2):
            read = {path[0] for path in references({"if": pieces[place]})}
            settled = read and read <= {"matrix", "strategy", "inputs"}
            pieces[place] = to_text(scope.evaluate(pieces[place])) if settled else _ANYTHING
    except ExpressionError:
        return template.partition("${{")[0] + _ANYTHING
    return "".join(pieces).strip()


def _best_fits(choices: Sequence[Sequence[str]], name: str) -> list[int]:
    """The places of the choices with a pattern that fits, and spells out most of the name."""
    scores = [
        max(
            (len(MARK.sub("", pattern)[: len(name)]) for pattern in patterns if _fits(pattern, name)),
            default=-1,
        )
        for patterns in choices
    ]
    best = max(scores, default=-1)
    return [place for place, score in enumerate(scores) if score == best >= 0]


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
