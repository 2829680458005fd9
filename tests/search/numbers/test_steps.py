import random
from collections import Counter
from statistics import fmean, median

import pytest

from firstbad.model import Phase
from firstbad.search.numbers.benchmarks import BenchmarkSearch
from firstbad.search.numbers.sampler import Unmeasurable
from firstbad.search.numbers.statistics import Shift, noise
from firstbad.search.numbers.steps import LEAST_PATIENCE, Rules
from tests.support.noisy import TimedWorld, numbered, search_timed, steps_in


def grades(seeds=40, **world):
    worlds = [TimedWorld(seed, **world) for seed in range(seeds)]
    return Counter(each.grade(steps_in(each)[0]) for each in worlds)


def named(suite):
    return [(step.proof.name, step.proof.after) for step in suite.found]


def wobbling(levels_at, spread=0.02, seed=0):
    luck = random.Random(seed)
    return lambda sha: {name: level * luck.gauss(1, spread) for name, level in levels_at(sha).items()}


@pytest.mark.parametrize("drift", [0, 0.01])
def test_a_step_of_ten_percent_in_a_thousand_commits_is_found(drift):
    graded = grades(steps=(0.1,), drift=drift)
    assert graded["right"] >= 39
    assert graded["wrong"] == 0


@pytest.mark.parametrize("world", [{}, {"drift": 0.01}, {"drift": 0.03, "outliers": 0.1}])
def test_no_change_names_nobody(world):
    assert grades(**world)["wrong"] == 0


def test_outliers_cost_runs_and_not_the_answer():
    assert grades(15, steps=(0.1,), outliers=0.1)["right"] >= 14


@pytest.mark.parametrize("further", [False, True])
def test_a_large_step_takes_one_run_a_turn(further):
    worlds = [TimedWorld(seed, steps=(24,), noise=0.2, commits=512) for seed in range(40)]
    assert all(steps_in(world, further=further)[0] == world.culprits for world in worlds)
    assert median(world.runs for world in worlds) == 1 + 6 + 9 + 6
    assert max(world.runs for world in worlds) <= 30


@pytest.mark.parametrize(
    "trouble",
    [{"outliers": 0.3}, {"heavy_tails": True, "noise": 0.3}, {"drift": 0.05}, {"cold": 3}, {"busy": 0.15}],
)
def test_runs_that_mislead_a_quick_search_do_not_change_its_answer(trouble):
    assert grades(15, steps=(3,), **trouble)["right"] == 15


@pytest.mark.parametrize(("trouble", "most_runs"), [({}, 1.5), ({"busy": 0.15}, 4)])
def test_a_commit_of_a_branch_is_placed_in_few_runs(trouble, most_runs):
    spent = []
    for seed in range(10):
        world = TimedWorld(seed, steps=(5,), noise=0.2, commits=512, **trouble)
        suite = search_timed(
            lambda sha, world=world: {"t": world.run(int(sha))}, numbered(512), further=False
        )
        step = suite.found[0].proof
        for sha, is_slow in (("-1", False), ("513", True)):
            before = world.runs
            assert suite.has_step(step.before, sha, step) == is_slow
            spent.append(world.runs - before)
    assert fmean(spent) <= most_runs


def test_wild_runs_on_one_side_of_a_confirmation_name_nobody():
    world = TimedWorld(10152, steps=(0.1,), outliers=0.1)
    assert steps_in(world)[0] == world.culprits


def test_a_wrong_turn_is_mended():
    for wild in ("8", "12"):
        seen, measure = set(), wobbling(lambda sha: {"n": 1 + 9 * (int(sha) >= 14)})

        def once_wild(sha, seen=seen, measure=measure, wild=wild):
            is_wild = sha == wild and sha not in seen
            seen.add(sha)
            return measure("16" if is_wild else sha)

        assert named(search_timed(once_wild, numbered(16), further=False)) == [("n", "14")]


def test_steps_that_matter_are_found_beside_a_giant():
    assert grades(10, steps=(6, 0.4, 0.5))["right"] == 10


def test_a_small_rest_beside_a_giant_is_noted_and_not_searched():
    world = TimedWorld(0, steps=(24, 0.2), noise=0.01)
    suite = search_timed(lambda sha: {"t": world.run(int(sha))}, numbered(1000))
    assert (named(suite), len(suite.unexplained())) == ([("t", str(world.culprits[0]))], 1)
    assert world.runs <= 22


@pytest.mark.parametrize(("steps", "noted"), [((24,), range(2)), ((24, 1.5), range(30, 41))])
def test_a_rest_that_stands_out_from_loud_noise_is_noted(steps, noted):
    worlds = (TimedWorld(seed, steps=steps, noise=0.2) for seed in range(40))
    suites = (
        search_timed(lambda sha, w=w: {"t": w.run(int(sha))}, numbered(1000), further=False) for w in worlds
    )
    assert sum(len(suite.unexplained()) for suite in suites) in noted


def test_the_search_for_further_steps_gives_up():
    world = TimedWorld(0, steps=(24,), creep=3, noise=0.2, commits=512)
    assert steps_in(world)[0] == world.culprits
    assert 30 < world.runs <= 30 + LEAST_PATIENCE


def test_other_benchmarks_wait_until_the_first_culprit_is_proved():
    def levels(sha):
        return {"still": 1, "small": 1 + 0.1 * (int(sha) >= 5), "large": 1 + 9 * (int(sha) >= 11)}

    suite = search_timed(wobbling(levels, 0.01), numbered(16), further=False)
    assert (named(suite), suite.sampler.runs) == ([("large", "11")], 6 + 4 + 6)
    suite.search_further(numbered(16))
    assert named(suite) == [("small", "5"), ("large", "11")]


def test_a_large_step_across_a_threshold_takes_one_run_a_turn():
    world = TimedWorld(0, steps=(24,), noise=0.1, commits=512)
    assert (steps_in(world, threshold=500)[0], world.runs) == (world.culprits, 22)


@pytest.mark.parametrize("steps", [(7, 8), (7, 8, 9), (5, 7, 9)])
def test_neighbouring_steps_are_told_apart(steps):
    suite = search_timed(lambda sha: {"t": 1.5 ** sum(int(sha) >= at for at in steps)}, numbered(20))
    assert named(suite) == [("t", str(at)) for at in steps]


def test_a_creep_whose_first_commit_doubles_the_number_names_nobody():
    assert not search_timed(lambda sha: {"t": 1 + int(sha)}, numbered(14)).found


@pytest.mark.parametrize("further", [False, True])
def test_a_slowdown_that_was_taken_back_is_not_named(further):
    for seed in range(5):
        world = TimedWorld(seed, steps=(0.5, -1 / 3, 0.1))
        assert steps_in(world, further=further)[0] == world.culprits[2:]


@pytest.mark.parametrize(
    "world",
    [{"creep": 0.3}, {"creep": 0.3, "noise": 0, "commits": 10}, {"creep": 30, "noise": 0, "commits": 30}],
)
def test_a_creep_moves_the_ends_and_names_nobody(world):
    for seed in range(5):
        assert steps_in(TimedWorld(seed, **world)) == ([], True)


def test_an_exact_number_needs_one_run_a_turn_at_every_position():
    for commits in range(1, 10):
        for culprit in range(1, commits + 1):
            world = TimedWorld(0, steps=(0.02,), noise=0, commits=commits)
            world.culprits = [culprit]
            assert steps_in(world)[0] == [culprit]
            assert world.runs <= 11 + commits.bit_length() + 6


def test_a_coarse_clock_is_not_taken_for_an_exact_one():
    for seed in range(100):
        luck = random.Random(seed)
        assert not search_timed(lambda sha, luck=luck: {"ms": luck.choice((4, 5))}, numbered(50)).found


@pytest.mark.parametrize(("before", "after"), [(0, 3), (-10, -5), (-1, 1)])
def test_numbers_need_not_be_positive(before, after):
    suite = search_timed(lambda sha: {"n": after if int(sha) >= 6 else before}, numbered(20))
    assert named(suite) == [("n", "6")]


def test_an_improvement_is_no_regression_unless_higher_is_better():
    def levels(sha):
        return {"n": 50 if int(sha) >= 6 else 100}

    assert not search_timed(wobbling(levels), numbered(20)).moved
    assert named(search_timed(wobbling(levels), numbered(20), higher_is_better=True)) == [("n", "6")]


@pytest.mark.parametrize(("threshold", "culprits"), [(50, ["5"]), (200, ["15"]), (400, []), (20, [])])
def test_a_threshold_names_the_commit_that_crosses_it(threshold, culprits):
    measure = wobbling(lambda sha: {"n": 300 if int(sha) >= 15 else 120 if int(sha) >= 5 else 40})
    suite = search_timed(measure, numbered(20), threshold=threshold)
    assert [step.proof.after for step in suite.found] == culprits
    assert suite.past_at_good == ["n"] * (threshold == 20)


def test_an_exact_creep_crosses_a_threshold_at_one_commit():
    suite = search_timed(lambda sha: {"kB": 1000 + int(sha)}, numbered(100), threshold=1041)
    assert named(suite) == [("kB", "42")]


def test_among_many_benchmarks_only_those_that_moved_are_named():
    def levels(sha):
        moved = {"a": 1 + (int(sha) >= 11), "b": 1 + 0.4 * (int(sha) >= 11), "c": 1 + 0.3 * (int(sha) >= 30)}
        return {f"still{number}": 1 for number in range(60)} | moved

    suite = search_timed(wobbling(levels), numbered(40))
    assert named(suite) == [("a", "11"), ("b", "11"), ("c", "30")]


def test_many_quiet_benchmarks_raise_no_alarm():
    quiet = dict.fromkeys(map(str, range(100)), 1)
    assert not any(search_timed(wobbling(lambda sha: quiet, seed=s), numbered(40)).moved for s in range(10))


@pytest.mark.parametrize(("culprit", "hidden"), [(9, ()), (12, tuple(map(str, range(10, 16)))), (16, ())])
def test_commits_that_cannot_be_measured(culprit, hidden):
    measure = wobbling(lambda sha: {} if 10 <= int(sha) < 15 else {"n": 1 + (int(sha) >= culprit)})
    [step] = search_timed(measure, numbered(24)).found
    assert (numbered(24)[step.low + 1 : step.high + 1], step.proof.after) == (
        hidden or (str(culprit),),
        hidden[-1] if hidden else str(culprit),
    )


def test_ends_with_no_benchmark_in_common_are_refused():
    with pytest.raises(Unmeasurable):
        search_timed(lambda sha: {sha: 1.0}, numbered(5))


def test_the_confirmation_is_fresh_interleaved_and_in_both_orders():
    asked, measure = [], wobbling(lambda sha: {"n": 1 + (int(sha) >= 6)})
    suite = BenchmarkSearch(lambda *run: asked.append(run) or measure(run[0]), Rules(0.01, confirm=7))
    suite.compare_ends("0", "20")
    suite.search(numbered(20))
    order = [sha for sha, phase in asked if phase is Phase.CONFIRM]
    assert Counter(order) == {"5": 7, "6": 7}
    assert set(zip(order[::2], order[1::2], strict=True)) == {("5", "6"), ("6", "5")}


def test_the_interval_covers_the_truth_as_often_as_it_says():
    luck = random.Random(0)
    shifts = [Shift.of([luck.gauss(1, 1) for _ in range(12)]) for _ in range(2000)]
    assert 0.93 < sum(abs(shift.size - 1) < shift.margin(0.025) for shift in shifts) / 2000 < 0.97


def test_noise_is_learned_through_drift():
    luck = random.Random(0)
    assert noise([[at / 100 + luck.gauss(0, 1) for at in range(3000)]]) == pytest.approx(1, abs=0.05)
