"""The first step is the only one in view, so it has to be one that the reader can take."""

from pathlib import Path

import pytest

from firstbad.conclusions import BadPasses, Incomplete, Proof
from firstbad.errors import Stopped
from firstbad.report.answers import Circumstances, words_for
from firstbad.request import CommandCheck, Hints, Request
from tests.support.results import BAD, runs


def first_step(conclusion, **request):
    search = Circumstances(Request(Path(), CommandCheck(("make",)), **request), BAD.sha, (), 3, *[False] * 3)
    return words_for(conclusion, search).next_steps[0]


@pytest.mark.parametrize(("on_runner", "advice"), [(False, "`--resume`"), (True, "`budget`")])
def test_only_a_search_on_ones_own_machine_can_be_resumed(on_runner, advice):
    assert advice in first_step(Incomplete(Stopped("Out of time"), ()), on_runner=on_runner)


@pytest.mark.parametrize(("ci_failed", "advice"), [(False, "`--repeat 100`"), (True, "Re-run the CI job")])
def test_a_failure_that_only_ci_saw_is_run_there_again_first(ci_failed, advice):
    passes = BadPasses(proof=Proof(runs(BAD, "anchor", "pass")))
    assert advice in first_step(passes, hints=Hints(ci_failed=ci_failed))
