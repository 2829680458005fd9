"""A job's earlier checks are left out once the failure shows without them, and are back for the proof."""

import pytest

from firstbad.hunt.engine import hunt
from firstbad.model import Failure
from firstbad.request import Hints, Options, Request, WorkflowCheck
from tests.support.searching import culprit_of
from tests.support.workflows import CI, job, replayer

ERROR = "error: the package lacks its state"
PACKAGE = f"grep -q ok state || {{ echo '{ERROR}'; exit 1; }}"


def search_package(history, tmp_path, earlier, last, changes, length=8, log=ERROR, step="Package"):
    """The result, the culprit's number, and the numbers of the commits at which the earlier step ran."""
    ran = tmp_path / "ran"
    ran.touch()
    steps = f"""
    - name: Unit tests
      run: |
        echo $FIRSTBAD_SHA >> {ran}; {earlier}
    - name: Package
      id: verify
      run: |
        {last}
    """
    shas = history.line(length, {**changes, 0: {CI: job(steps), "state": "ok\n", **changes.get(0, {})}})
    options = Options(good=shas[0], confirm=1, no_explain=True)
    result = hunt(Request(history.path, WorkflowCheck(CI, step=step), options, Hints(log=log)))
    return result, shas.index(culprit_of(result)), sorted(map(shas.index, ran.read_text().split()))


@pytest.mark.parametrize(
    ("length", "at", "how", "ran"),
    [
        (1, 1, {}, []),
        (8, 5, {}, [4, 5]),
        (8, 5, {"log": ""}, [4, 5, 8]),
        (1, 1, {"log": "", "step": None}, [1]),
    ],
)
def test_an_earlier_suite_runs_only_where_nothing_else_shows_the_whole_job(
    history, tmp_path, length, at, how, ran
):
    result, *found = search_package(
        history, tmp_path, "true", PACKAGE, {at: {"state": "bad\n"}}, length, **how
    )
    assert found == [at, ran]
    assert any("without `Unit tests`" in note for note in result.notes)


@pytest.mark.parametrize(
    ("earlier", "last"),
    [
        ("cp state made", f"test -e made && {{ {PACKAGE.replace('ok state', 'ok made')}; }}"),
        ("cp state made", PACKAGE.replace("ok state", "ok made")),
        ("cp state made", f"! test -e made || {{ {PACKAGE}; }}"),
    ],
    ids=["fails otherwise", "fails alike at the good end", "passes"],
)
def test_a_step_that_the_failure_needs_stays(history, tmp_path, earlier, last):
    result, culprit, _ = search_package(history, tmp_path, earlier, last, {3: {"state": "bad\n"}}, 4)
    assert culprit == 3
    assert not any("without" in note for note in result.notes)


def test_the_commit_that_first_needs_the_step_is_not_blamed(history, tmp_path):
    last = f"! test -e needs || test -e made || echo bad > state; {PACKAGE}"
    changes = {2: {"needs": "made\n"}, 4: {"state": "bad\n"}}
    assert search_package(history, tmp_path, "touch made", last, changes, 5)[1] == 4


def test_a_break_that_shows_only_after_the_step_is_not_blamed_on_a_later_commit(history, tmp_path):
    changes = {2: {"spoils": "state\n"}, 4: {"state": "bad\n"}}
    assert (
        search_package(history, tmp_path, "! test -e spoils || echo bad > state", PACKAGE, changes, 5)[1] == 2
    )


@pytest.mark.parametrize(
    ("last", "needless"),
    [
        ("twine check dist/*", ("Lint", "Tests", "Build the docs")),
        ("coverage report", ("Lint", "Build the docs")),
    ],
)
def test_which_steps_are_tried_without(history, last, needless):
    steps = f"""
    - {{name: Install, run: pip install .}}
    - {{name: Lint, run: ruff check}}
    - {{name: Types, run: pip install mypy && mypy}}
    - {{name: Tests, run: pytest}}
    - {{name: Check version, id: version, run: echo a=1 >> $GITHUB_OUTPUT}}
    - {{name: Check paths, run: echo bin >> $GITHUB_PATH}}
    - {{name: Build the docs, run: sphinx-build docs out}}
    - {{name: Build, run: python -m build}}
    - name: Last
      run: {last} ${{{{ steps.version.outputs.a }}}}
    """
    history.commit({CI: job(steps)})
    with replayer(history, step="Last") as replaying:
        assert replaying.executor.earlier_checks(Failure()) == needless
