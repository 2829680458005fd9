import pytest

from firstbad.model import Outcome
from firstbad.search.look_back import step_back

PASS, FAIL, SKIP = Outcome.PASS, Outcome.FAIL, Outcome.SKIP


def look_back(truth, tags=(), start=1):
    tried = {}
    while (sha := step_back([str(back) for back in range(len(truth))], tags, tried, start)) is not None:
        if truth[int(sha)] is PASS:
            return int(sha), list(tried)
        tried[sha] = truth[int(sha)]
    return None, list(tried)


def test_strides_grow_and_land_on_tags():
    assert look_back([FAIL] * 20 + [PASS] * 80) == (32, ["1", "2", "4", "8", "16"])
    assert look_back([FAIL] * 20 + [PASS] * 80, tags={"7", "23"}) == (23, ["1", "2", "4", "7", "14"])


@pytest.mark.parametrize("older", [SKIP, FAIL])
@pytest.mark.parametrize("window", [range(9, 12), range(17, 30), range(5, 6)])
def test_a_good_stretch_between_two_strides_is_found(window, older):
    truth = [FAIL if back < window[0] else PASS if back in window else older for back in range(40)]
    assert look_back(truth)[0] in window


def test_looking_back_gives_up_in_a_long_history():
    found, tried = look_back([FAIL] * 5000)
    assert found is None
    assert len(tried) < 50
