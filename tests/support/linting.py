"""The checks that every linter must pass."""

from firstbad.frameworks import read_failure, read_symptoms
from tests.support.judging import Bench, as_ci_log


def linted(history, command, files, older=()):
    """Runs the command at a tip that has these files. `older` are the commits before it."""
    commits = history.line(len(older), dict(enumerate([*older, files])))
    return Bench(history, command), commits


def assert_names(bench, tool, ids):
    """The replay gives these ids, and so does CI's log, where the checkout has another path."""
    found = bench.found
    assert (found.runner, list(found.failed)) == (tool, ids)
    assert found.files[0] == ids[0].partition(": ")[0]
    assert found.excerpt.startswith(f"{found.files[0]}:")
    log = as_ci_log(bench.output.replace(str(bench.tree), "/home/runner/work/app/app"))
    assert (read_failure(log), read_symptoms(log)) == (bench.failure, found.symptoms)
