"""The first step is the only one in view, so it has to be one that the reader can take."""

from pathlib import Path

import pytest

from firstbad.conclusions import Incomplete
from firstbad.errors import Stopped
from firstbad.report.answers import Circumstances, words_for
from firstbad.request import CommandCheck, Request
from tests.support.results import BAD


def first_step(conclusion, **request):
    search = Circumstances(Request(Path(), CommandCheck(("make",)), **request), BAD.sha, (), 3, *[False] * 3)
    return words_for(conclusion, search).next_steps[0]


@pytest.mark.parametrize(("on_runner", "advice"), [(False, "`--resume`"), (True, "`budget`")])
def test_only_a_search_on_ones_own_machine_can_be_resumed(on_runner, advice):
    assert advice in first_step(Incomplete(Stopped("Out of time"), ()), on_runner=on_runner)
