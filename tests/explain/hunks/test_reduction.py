import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firstbad.explain.hunks.reduction import LIKELIEST, Needs, Reduction
from firstbad.model import Outcome


def reduce(count, answer, *hints):
    asked = []
    reduction = Reduction(count, lambda parts: asked.append(parts) or answer(parts), *hints)
    reduction.run()
    assert len(asked) == len(set(asked)) <= reduction.most_trials
    return reduction, asked


def needing(needed, bound=frozenset()):
    def answer(parts):
        if parts & bound and not bound <= parts:
            return Outcome.SKIP
        return Outcome.FAIL if needed <= parts else Outcome.PASS

    return answer


def test_one_needed_part_takes_two_runs_for_each_halving():
    for count in range(2, 70):
        for needed in range(count):
            reduction, asked = reduce(count, needing({needed}))
            assert (reduction.best, reduction.finished) == ({needed}, True)
            assert len(asked) <= 2 * math.ceil(math.log2(count))


@given(st.sets(st.integers(0, 39), min_size=2, max_size=3))
def test_parts_that_fail_only_together(needed):
    reduction, _ = reduce(40, needing(needed))
    assert (reduction.best, reduction.finished) == (needed, True)


@given(st.integers(0, 31), st.sets(st.integers(0, 31), min_size=2, max_size=3))
def test_parts_that_need_each_other_stay_or_leave_together(needed, bound):
    reduction, _ = reduce(32, needing({needed}, bound))
    assert reduction.best == (bound if needed in bound else {needed})


@given(st.integers(2, 60), st.randoms())
def test_whatever_the_answers_the_set_was_seen_to_fail(count, random):
    answers = {}
    reduction, _ = reduce(count, lambda parts: answers.setdefault(parts, random.choice(list(Outcome))))
    assert len(reduction.best) == count or answers[reduction.best] is Outcome.FAIL
    answers |= {frozenset(): Outcome.PASS, frozenset(range(count)): Outcome.FAIL}
    for part in reduction.proved:
        assert any(answers.get(it - {part}) is Outcome.PASS for it in answers if answers[it] is Outcome.FAIL)
    failing = (it for it in answers if answers[it] is Outcome.FAIL and reduction.decisive <= it)
    assert any(answers.get(it - reduction.decisive) is Outcome.PASS for it in failing)


def test_it_gives_up_when_every_part_is_needed():
    reduction, _ = reduce(200, needing(set(range(200))))
    assert (len(reduction.best), reduction.finished) == (200, False)


def test_parts_that_are_known_to_need_others_cost_no_run_that_is_broken():
    pairs = [(part, 250 + part % 6) for part in range(250)]

    def answer(parts):
        if any(part in parts and needed not in parts for part, needed in pairs):
            return Outcome.SKIP
        return Outcome.FAIL if 141 in parts else Outcome.PASS

    reduction, asked = reduce(256, answer, Needs(pairs))
    assert (reduction.best, reduction.proved) == ({141, 253}, {141})
    assert [parts for parts in asked if answer(parts) is Outcome.SKIP] == [{141}]
    assert len(asked) <= 11


def test_where_nothing_runs_without_the_rest_the_likeliest_are_still_taken_out():
    everything = frozenset(range(200))
    answers = {everything - {2}: Outcome.PASS}
    reduction, asked = reduce(200, lambda parts: answers.get(parts, Outcome.SKIP))
    assert (reduction.best, reduction.proved, reduction.finished) == (everything, {2}, False)
    assert len(asked) <= reduction.most_skips + LIKELIEST < reduction.most_trials


def rewritten(block, cause):
    """Nothing runs with part of the block, nor with the block and without all that follows it."""
    needed = block | set(range(max(block), 139))

    def answer(parts):
        if parts & block and not needed <= parts:
            return Outcome.SKIP
        return Outcome.FAIL if cause in parts else Outcome.PASS

    return answer


@pytest.mark.parametrize("tie", ["same_statement", "same_file"])
def test_a_block_that_cannot_be_split_is_taken_out_whole(tie):
    block = set(range(30))
    ring = [(part, (part + 1) % 30) for part in block]
    reduction, asked = reduce(139, rewritten(block, 4), Needs(**{tie: ring}))
    assert (reduction.decisive, reduction.proved) == (block, set())
    assert len(asked) < reduction.most_trials / 2


def test_once_a_block_is_known_to_decide_few_runs_go_into_splitting_it():
    block = set(range(30))
    ring = [(part, (part + 1) % 30) for part in block]
    reduction, asked = reduce(139, rewritten(block, 4), Needs([(0, part) for part in range(30, 139)], ring))
    assert reduction.decisive == block
    assert len(asked) < reduction.most_trials / 3


def test_runs_that_teach_nothing_end_early():
    reduction, asked = reduce(139, lambda parts: Outcome.SKIP)
    assert reduction.decisive == reduction.best == set(range(139))
    assert len(asked) <= 26 < reduction.most_trials / 2


def test_a_pass_for_want_of_the_new_test_does_not_end_the_search():
    def answer(parts):
        if 99 not in parts:
            return Outcome.PASS
        missing = set(range(100)) - parts
        return Outcome.PASS if missing == {3} else Outcome.SKIP

    assert reduce(100, answer, None, (), [99])[0].decisive == {3}


def test_a_wrong_guess_at_what_is_needed_only_costs_runs():
    reduction, _ = reduce(40, needing({7}), Needs([(part, (part + 1) % 40) for part in range(40)]), [30])
    assert (reduction.best, reduction.proved) == ({7}, {7})
