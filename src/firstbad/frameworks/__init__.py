"""One module for each test runner, which defines a `FRAMEWORK`. Adding the module is all it takes."""

import pkgutil
from importlib import import_module

from firstbad.frameworks import junit, linters
from firstbad.frameworks.common.framework import Framework
from firstbad.frameworks.common.lines import plain_lines
from firstbad.frameworks.common.symptoms import MAX_SYMPTOMS
from firstbad.model import Failure, Symptom

_MODULES = [
    import_module(f"{__name__}.{one.name}") for one in pkgutil.iter_modules(__path__) if not one.ispkg
]
FRAMEWORKS: list[Framework] = sorted((module.FRAMEWORK for module in _MODULES), key=lambda one: one.rank)
FALLBACK = junit.FRAMEWORK  # Any runner may write these files.


def named(runner: str | None) -> Framework:
    return next((framework for framework in FRAMEWORKS if framework.name == runner), FALLBACK)


def read_failure(log: str) -> Failure:
    """The runner and the failing tests that a log names, or else its diagnostics; empty with neither."""
    lines = plain_lines(log)
    for framework in FRAMEWORKS:
        if failed := framework.read(lines).failed:
            return Failure(failed, framework.name)
    errors = linters.errors(linters.read(lines))
    return Failure(tuple(errors), next((one.tool for one in errors.values()), None))


def read_symptoms(log: str) -> dict[str, Symptom]:
    """How each test of `read_failure` failed, as far as the log says."""
    lines = plain_lines(log)
    for framework in FRAMEWORKS:
        if failed := (results := framework.read(lines)).failed:
            return {test: framework.symptom_of(test, results) for test in failed[:MAX_SYMPTOMS]}
    return linters.symptoms(linters.errors(linters.read(lines)))
