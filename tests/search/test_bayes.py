import itertools
import random
from collections import Counter

import numpy as np
import pytest

from firstbad.model import Outcome
from firstbad.result import Tally
from firstbad.search import bayes
from firstbad.search.asking import drive
from firstbad.search.bayes import Evidence, Posterior
from firstbad.search.bayes_line import DeadEnd, NoCulprit
from firstbad.search.bayes_search import FlakySearch
from firstbad.search.graph import Graph
from tests.support.noisy import FlakyWorld, numbered, search_flaky


def failing_at(rate_of, seed=0):
    luck = random.Random(seed)
    return lambda probe: Outcome.FAIL if luck.random() < rate_of(probe.sha) else Outcome.PASS


def test_the_posterior_equals_a_sum_over_every_hypothesis():
    tallies = {0: Tally(0, 4), 3: Tally(1, 9), 7: Tally(2, 3), 12: Tally(4, 6)}

    def likelihood(k, p, q):
        rates = [(q if at >= k else p, tally) for at, tally in tallies.items()]
        return np.prod([r**t.failures * (1 - r) ** (t.runs - t.failures) for r, t in rates], axis=0)

    each = [likelihood(k, bayes._P, bayes._Q) @ np.exp(bayes._PAIR_PRIOR) / 12 for k in range(1, 13)]
    none = likelihood(0, bayes._R, bayes._R) @ np.exp(bayes._SINGLE_PRIOR)
    posterior = Posterior(Evidence(12, tallies))
    assert posterior.no_culprit == pytest.approx(none / (none + sum(each)))
    assert posterior.likeliest().chance == pytest.approx(max(each) / (none + sum(each)))


@pytest.mark.parametrize(
    ("row", "most_runs"),
    [((0, 1), 18), ((0, 0.3), 125), ((0.1, 0.6), 110), ((0.05, 1), 22), ((0.2, 0.2), 250)],
)
def test_it_is_right_and_frugal_on_a_thousand_commits(row, most_runs):
    worlds = [FlakyWorld(seed, *row) for seed in range(30)]
    grades = Counter(world.grade(search_flaky(world)) for world in worlds)
    assert grades["right"] >= 28
    assert sum(world.runs for world in worlds) / 30 < most_runs


def test_it_finds_each_position_of_short_lines():
    for commits in range(1, 8):
        for culprit in range(1, commits + 1):
            world = FlakyWorld(0, 0, 1, commits=commits)
            world.culprit = culprit
            assert search_flaky(world) == [culprit]


def test_it_finds_a_race_of_one_in_thirty():
    world = FlakyWorld(1, 0, 1 / 30, commits=50)
    assert search_flaky(world, 0.99) == [world.culprit]


def test_a_hundred_thousand_commits():
    world = FlakyWorld(2, 0, 0.5, commits=100_000)
    assert search_flaky(world, 0.99) == [world.culprit]
    assert world.runs < 200


@pytest.mark.parametrize("rate", [1, 0.4])
def test_untestable_commits_give_a_range_and_never_a_wrong_name(rate):
    for culprit in range(8, 18):
        world = FlakyWorld(culprit, 0, rate, commits=30)
        world.culprit, world.untestable = culprit, range(10, 15)
        assert search_flaky(world, 0.99) == (list(range(10, 16)) if 10 <= culprit <= 15 else [culprit])


def test_an_end_that_cannot_be_tested_stops_it():
    def run(probe):
        return Outcome.SKIP if probe.sha == "0" else Outcome.FAIL

    assert drive(FlakySearch(0.99, 3).locate(numbered(9), Graph({})), run) == DeadEnd(0)


def test_a_bad_end_that_never_fails_is_given_up_once_one_in_fifty_is_ruled_out():
    search = FlakySearch(0.99, 3)
    assert not drive(search.see_failure("bad"), lambda probe: Outcome.PASS)
    assert 0.98 ** search.counts.at("bad").runs < 0.01 < 0.98 ** (search.counts.at("bad").runs - 1)


def test_culprit_and_parent_each_run_as_often_as_confirm_says():
    search = FlakySearch(0.9, 12)
    drive(search.locate(numbered(9), Graph({})), failing_at(lambda sha: int(sha) >= 4))
    assert (search.counts.at("4"), search.counts.at("3")) == (Tally(12, 12), Tally(0, 12))


@pytest.mark.parametrize("commits", [1, 20])
def test_an_outage_that_ends_is_blamed_on_no_commit(commits):
    for length in range(1, 3):
        search, line, clock = FlakySearch(0.9, 3), numbered(commits), itertools.count()
        search.counts.add(line[-1], Outcome.FAIL)
        run = failing_at(lambda sha, clock=clock, length=length: next(clock) < length - 1)
        assert isinstance(drive(search.locate(line, Graph({})), run), NoCulprit)


def test_the_same_answers_bring_the_same_questions():
    def questions():
        asked, answer = [], failing_at(lambda sha: 0.5 * (int(sha) >= 70))
        drive(FlakySearch(0.99, 3).locate(numbered(200), Graph({})), lambda p: asked.append(p) or answer(p))
        return asked

    assert questions() == questions()


MERGED = Graph(
    {"m1": ("g",), "b1": ("g",), "b2": ("b1",), "b3": ("b2",), "merge": ("m1", "b3"), "tip": ("merge",)}
)


@pytest.mark.parametrize(
    ("flaky", "culprit", "parent", "merge", "together"),
    [
        ("b2 b3 merge tip", "b2", "b1", "merge", False),
        ("b1 b2 b3 merge tip", "b1", "g", "merge", False),
        ("merge tip", "merge", "m1", None, True),
        ("m1 merge tip", "m1", "g", None, False),
    ],
)
def test_first_parents_first_and_then_into_the_merge(flaky, culprit, parent, merge, together):
    search = FlakySearch(0.99, 3).locate(MERGED.line("g", "tip"), MERGED)
    found = drive(search, failing_at(lambda sha: 0.4 * (sha in flaky.split())))
    assert (found.candidates, found.parent) == ((culprit,), parent)
    assert (found.merge, found.only_together) == (merge, together)
    assert found.risk <= 0.01


def test_looking_back_stops_at_the_first_commit_from_before_the_rise():
    stops = [str(100 - 2**power) for power in range(7)]
    for seed, before in itertools.product(range(4), (0, 0.05)):
        search = FlakySearch(0.99, 3)
        run = failing_at(lambda sha, before=before: 0.5 if int(sha) >= 90 else before, seed)
        assert drive(search.see_failure("100"), run)
        assert int(drive(search.look_back("100", stops), run)) < 90
