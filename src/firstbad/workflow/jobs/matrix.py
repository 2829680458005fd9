"""Expands `strategy.matrix` into its cells."""

import itertools
import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from firstbad.report.errors.workflows import WorkflowFault
from firstbad.workflow.expressions.values import equal, is_primitive, member, to_text
from firstbad.workflow.syntax.model import listed

MAX_CELLS = 256  # GitHub's own limit.
MAX_PRODUCT = 4096  # Before `exclude`.


class Cell(NamedTuple):
    values: Mapping[str, Any]
    shown: tuple[str, ...] = ()  # The values that GitHub adds to the job's name.


def expand(matrix: Any, job: str) -> list[Cell]:
    if not isinstance(matrix, Mapping):
        raise WorkflowFault.MATRIX_NOT_MAPPING.error(job=job)
    axes = {name: listed(values) for name, values in matrix.items() if name not in ("include", "exclude")}
    includes, excludes = (_entries(matrix, key, job) for key in ("include", "exclude"))
    too_large = WorkflowFault.MATRIX_LIMIT.error(job=job, limit=MAX_CELLS, product=MAX_PRODUCT)
    if math.prod(map(len, axes.values())) > MAX_PRODUCT or max(len(includes), len(excludes)) > MAX_CELLS:
        raise too_large
    names = {name.lower() for name in axes}
    for name in {name for entry in excludes for name in entry if name.lower() not in names}:
        raise WorkflowFault.UNKNOWN_EXCLUDE.error(job=job, name=name)

    product = (dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values()) if axes)
    kept = [cell for cell in product if not any(matches(entry, cell) for entry in excludes)]
    if len(kept) > MAX_CELLS:
        raise too_large
    cells = [Cell(cell, tuple(_leaves(cell))) for cell in kept]
    for entry in includes:
        wanted = {name: value for name, value in entry.items() if name.lower() in names}
        matched = [cell for cell in kept if matches(wanted, cell)]
        for cell in matched:
            cell.update({name: value for name, value in entry.items() if name not in wanted})
        if not matched:
            cells.append(Cell(entry, tuple(_leaves(entry))))
    if len(cells) > MAX_CELLS:
        raise too_large
    return cells


def matches(pattern: Any, value: Any) -> bool:
    """Whether the value has everything that the pattern names."""
    if isinstance(pattern, Mapping):
        return isinstance(value, Mapping) and all(
            matches(pattern[key], member(value, key)) for key in pattern
        )
    if isinstance(pattern, list):
        return isinstance(value, list) and len(pattern) <= len(value) and all(map(matches, pattern, value))
    return equal(pattern, value)


def _entries(matrix: Mapping[str, Any], key: str, job: str) -> list[Mapping[str, Any]]:
    entries = [entry for entry in listed(matrix.get(key)) if entry]
    if not all(isinstance(entry, Mapping) for entry in entries):
        raise WorkflowFault.MATRIX_ENTRIES.error(key=key, job=job)
    return entries


def _leaves(value: Any) -> Iterator[str]:
    if not is_primitive(value):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _leaves(item)
    elif text := to_text(value):
        yield text
