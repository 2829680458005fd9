import itertools
import random
from collections import Counter

import numpy as np
import pytest

from firstbad.model import Outcome
from firstbad.result import Tally
from firstbad.search.rates import posterior as bayes
from firstbad.search.rates.posterior import LineCounts, Posterior
from firstbad.search.rates.search import DeadEnd, NoRise
from tests.support.noisy import FlakyWorld, numbered, rate_search, search_flaky, see_failure


def failing_at(rate_of, seed=0):
    luck = random.Random(seed)
    return lambda sha: Outcome.FAIL if luck.random() < rate_of(sha) else Outcome.PASS


def test_the_posterior_equals_a_sum_over_every_hypothesis():
    tallies = {0: Tally(0, 4), 3: Tally(1, 9), 7: Tally(2, 3), 12: Tally(4, 6)}

    def likelihood(k, p, q):
        rates = [(q if at >= k else p, tally) for at, tally in tallies.items()]
        return np.prod([r**t.failures * (1 - r) ** (t.runs - t.failures) for r, t in rates], axis=0)

    each = [likelihood(k, bayes._P, bayes._Q) @ np.exp(bayes._PAIR_PRIOR) / 12 for k in range(1, 13)]
    none = likelihood(0, bayes._R, bayes._R) @ np.exp(bayes._SINGLE_PRIOR)
    posterior = Posterior(LineCounts(12, tallies))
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
    search = rate_search(lambda sha: Outcome.SKIP if sha == "0" else Outcome.FAIL)
    assert search.locate(numbered(9)) == DeadEnd(0)


def test_a_bad_end_that_never_fails_is_given_up_once_one_in_fifty_is_ruled_out():
    search = rate_search(lambda sha: Outcome.PASS)
    assert not see_failure(search, "bad")
    assert 0.98 ** search.counts.at("bad").runs < 0.01 < 0.98 ** (search.counts.at("bad").runs - 1)


def test_culprit_and_parent_each_run_as_often_as_confirm_says():
    search = rate_search(failing_at(lambda sha: int(sha) >= 4), 0.9, 12)
    search.locate(numbered(9))
    assert (search.counts.at("4"), search.counts.at("3")) == (Tally(12, 12), Tally(0, 12))


@pytest.mark.parametrize("commits", [1, 20])
def test_an_outage_that_ends_is_blamed_on_no_commit(commits):
    for length in range(1, 3):
        line, clock = numbered(commits), itertools.count()
        search = rate_search(
            failing_at(lambda sha, clock=clock, length=length: next(clock) < length - 1), 0.9
        )
        search.counts.add(line[-1], Outcome.FAIL)
        assert search.locate(line) == NoRise()


def test_the_same_answers_bring_the_same_questions():
    def questions():
        asked, answer = [], failing_at(lambda sha: 0.5 * (int(sha) >= 70))
        rate_search(lambda sha: asked.append(sha) or answer(sha)).locate(numbered(200))
        return asked

    assert questions() == questions()


def test_four_runs_at_once_take_under_half_the_rounds():
    runs = {}
    for width in (1, 4):
        worlds = [FlakyWorld(seed, 0, 0.3) for seed in range(10)]
        assert [search_flaky(world, 0.99, width) for world in worlds] == [[world.culprit] for world in worlds]
        runs[width] = sum(world.runs for world in worlds)
    assert runs[4] / 4 < runs[1] / 2


@pytest.mark.parametrize("before", [0, 0.1])
def test_a_commit_off_the_line_is_placed_by_the_rates_on_it(before):
    for seed in range(10):
        rates = {"0": before, "1": 0.6, "clean": before, "racy": 0.6}
        search = rate_search(failing_at(rates.get, seed))
        see_failure(search, "1")
        search.locate(("0", "1"))
        assert [search.side_of(sha, ["0"], ["1"]) for sha in ("clean", "racy")] == [
            Outcome.PASS,
            Outcome.FAIL,
        ]


def test_looking_back_stops_at_the_first_commit_from_before_the_rise():
    stops = [str(100 - 2**power) for power in range(7)]
    for seed, before in itertools.product(range(4), (0, 0.05)):
        search = rate_search(failing_at(lambda sha, before=before: 0.5 if int(sha) >= 90 else before, seed))
        assert see_failure(search, "100")
        assert (
            int(next(stop for stop in stops if search.compare(stop, "100", guessed=True) is Outcome.PASS))
            < 90
        )
