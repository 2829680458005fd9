import math
import random

import pytest

from firstbad.explain.bumps.search import NONE, Attempt, PackageRunsSpent, PackageSearch
from firstbad.model import Outcome


def searched(count, fails, *, ties=None, pairs=(), hints=True):
    """`fails` is given the packages that are new. The `pairs` install only when they move together."""
    runs = []

    def attempt(back):
        runs.append(back)
        for pair in map(frozenset, pairs):
            if pair & back and pair - back:
                return Attempt(Outcome.SKIP, pair if hints else NONE)
        return Attempt(Outcome.FAIL if fails(set(range(count)) - back) else Outcome.PASS)

    known = [frozenset((ties or {}).get(number, ())) for number in range(count)]
    search = PackageSearch(known, known, attempt)
    flips = search.cure(search.all)
    flips += search.partners(flips[0]) if len(flips) == 1 else []
    return flips, len(runs)


def named(flips):
    return sorted(sorted(flip.packages) for flip in flips)


@pytest.mark.parametrize("count", [2, 7, 162])
def test_any_one_and_any_two_are_found_in_few_runs(count):
    depth, choose = math.ceil(math.log2(count)), random.Random(count).sample
    for _ in range(12):
        one, other = sorted(choose(range(count), 2))
        flips, runs = searched(count, lambda new, one=one: one in new)
        assert (flips, runs <= depth + 3) == ([(NONE, {one})], True)
        for rule in ({one, other}.issubset, {one, other}.intersection):
            flips, runs = searched(count, rule)
            assert (named(flips), runs <= 2 * depth + 6) == ([[one], [other]], True)


def test_a_package_that_needs_the_guilty_release_is_moved_back_on_both_sides():
    flips, _ = searched(8, lambda new: 2 in new, ties={2: [6]})
    assert flips == [({6}, {2, 6})]


@pytest.mark.parametrize("hints", [True, False])
def test_packages_that_install_only_together(hints):
    assert named(searched(16, lambda new: 5 in new, pairs=[(1, 14)], hints=hints)[0]) == [[5]]
    assert named(searched(6, lambda new: 4 in new, pairs=[(1, 4)], hints=hints)[0]) == [[1, 4]]


def test_many_clashes_are_learnt_from_the_installer():
    flips, runs = searched(64, lambda new: 30 in new, pairs=[(1, 60), (9, 40), (20, 33), (28, 29)])
    assert (named(flips), runs <= 2 * 6 + 6) == ([[30]], True)


def test_when_nothing_between_the_ends_installs_it_gives_up():
    with pytest.raises(PackageRunsSpent):
        searched(30, lambda new: 3 in new, pairs=[range(30)], hints=False)


def test_only_the_dependent_that_needs_the_guilty_release_stays_moved_back():
    def attempt(back):
        return Attempt(Outcome.FAIL if 7 not in back else Outcome.PASS if 2 in back else Outcome.SKIP)

    search = PackageSearch([NONE] * 8, [NONE] * 7 + [frozenset(range(7))], attempt)
    assert search.cure(search.all) == [({2}, {2, 7})]
