import math
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firstbad.hunt.merges import Descent
from firstbad.model import Outcome
from firstbad.search import priors
from firstbad.search.graph import Graph
from firstbad.search.line import Flip, Probe

PASS, FAIL, SKIP = Outcome.PASS, Outcome.FAIL, Outcome.SKIP


def drive(descent, truth, width=1):
    outcomes, rounds = {}, 0
    while isinstance(advice := descent.advise(outcomes, width), Probe):
        assert 0 < len(advice.shas) <= width
        assert not set(advice.shas) & set(outcomes)
        outcomes |= {sha: truth(sha) for sha in advice.shas}
        rounds += 1
    return advice, outcomes, rounds


def line_search(size, culprit, weights=None, width=1, skipped=()):
    descent = Descent(Graph.of_line(range(size + 1)), range(size + 1), lambda line: weights)
    return drive(descent, lambda at: SKIP if at in skipped else FAIL if at >= culprit else PASS, width)


@st.composite
def histories(draw):
    """Any graph, with the set of ancestors of each commit worked out by brute force."""
    parents, ancestors = {"c0": ()}, {"c0": {"c0"}}
    for number in range(1, draw(st.integers(2, 40))):
        recent = st.sampled_from(list(parents)[-6:])
        own = tuple(draw(st.lists(recent, min_size=1, max_size=3, unique=True)))
        parents[f"c{number}"] = own
        ancestors[f"c{number}"] = {f"c{number}"}.union(*(ancestors[parent] for parent in own))
    bad = list(parents)[-1]
    good = draw(st.sampled_from(sorted(ancestors[bad] - {bad})))
    inside = sorted(ancestors[bad] - ancestors[good])
    return Graph({sha: parents[sha] for sha in inside}), good, bad, inside, ancestors


@settings(max_examples=150)
@given(histories(), st.data(), st.integers(1, 4))
def test_finds_what_brute_force_finds(history, data, width):
    graph, good, bad, inside, ancestors = history
    guilty = data.draw(st.sampled_from(inside))

    def truth(sha):
        return FAIL if guilty in ancestors[sha] else PASS

    first_bad = [sha for sha in inside if truth(sha) is FAIL and FAIL not in map(truth, graph.parents[sha])]
    found, _, _ = drive(Descent(graph, graph.line(good, bad)), truth, width)
    assert [found.failing] == first_bad
    assert found.passing in graph.parents[found.failing]


@settings(max_examples=150)
@given(histories(), st.data())
def test_untestable_commits_never_put_the_blame_elsewhere(history, data):
    graph, good, bad, inside, ancestors = history
    guilty = data.draw(st.sampled_from(inside))
    skipped = data.draw(st.sets(st.sampled_from(sorted(ancestors)))) - {good, bad}
    found, _, _ = drive(
        Descent(graph, graph.line(good, bad)),
        lambda sha: SKIP if sha in skipped else FAIL if guilty in ancestors[sha] else PASS,
    )
    if found.candidates:
        assert guilty in found.candidates
    elif found.failing != guilty:  # Then it is the merge that brought the culprit in.
        assert len(graph.parents[found.failing]) > 1
        assert guilty in ancestors[found.failing] - ancestors[found.passing]
        assert not found.together


@settings(max_examples=200)
@given(histories(), st.randoms(use_true_random=False))
def test_any_answers_end_at_a_real_flip(history, chance):
    graph, good, bad, _, ancestors = history
    truth = {sha: chance.choice((PASS, FAIL)) for sha in sorted(ancestors)} | {good: PASS, bad: FAIL}
    found, _, _ = drive(Descent(graph, graph.line(good, bad)), truth.get)
    assert (truth[found.passing], truth[found.failing]) == (PASS, FAIL)


@pytest.mark.parametrize("size", [*range(1, 10), 20, 100, 129])
def test_a_line_takes_log_n_runs(size):
    for culprit in range(1, size + 1):
        found, outcomes, _ = line_search(size, culprit)
        assert found == Flip(culprit - 1, culprit)
        assert len(outcomes) <= math.ceil(math.log2(size))


@pytest.mark.parametrize("seed", range(5))
def test_a_wrong_guess_costs_at_most_two_runs(seed):
    chance = random.Random(seed)
    size = chance.randint(5, 140)
    weights = [chance.random() ** 40 + 1e-9 for _ in range(size + 1)]
    for culprit in range(1, size + 1):
        found, outcomes, _ = line_search(size, culprit, weights)
        assert found.failing == culprit
        assert len(outcomes) <= math.ceil(math.log2(size)) + 2


@pytest.mark.parametrize("culprit", [1, 17, 64, 100, 128])
def test_a_right_guess_takes_two_runs(culprit):
    weights = priors.weigh(range(129), {culprit: ["a.py"]}, {"a.py": 1.0}, {}, {})
    found, outcomes, _ = line_search(128, culprit, weights)
    assert found.failing == culprit
    assert len(outcomes) <= 2


def test_verdicts_of_ci_steer_but_do_not_decide():
    weights = priors.weigh(range(129), {}, {}, {90: PASS, 92: FAIL}, {})
    assert len(line_search(128, 91, weights)[1]) <= 3
    assert line_search(128, 5, weights)[0].failing == 5


def test_sixteen_runners_narrow_4000_commits_in_three_rounds():
    for culprit in range(1, 4001, 97):
        found, _, rounds = line_search(4000, culprit, width=16)
        assert (found.failing, rounds <= 3) == (culprit, True)


def test_an_untestable_stretch_is_left_alone_when_the_culprit_is_elsewhere():
    found, outcomes, _ = line_search(1000, 700, skipped=range(460, 541))
    assert found.failing == 700
    assert len(outcomes) <= 13
