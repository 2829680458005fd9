import subprocess

import pytest

from firstbad.report.answers.common import price_of_flaky
from firstbad.search.rates.cost import expected_runs
from tests.support.searching import culprit_of, search

# Fails in `rate` of 100 runs. The luck comes from a counter outside the tree, so every search is repeatable.
CHECK = """#!/bin/sh
read luck < "$LUCK"; luck=$(((luck * 1103515245 + 12345) % 2147483648)); echo $luck > "$LUCK"
read rate < rate
[ "$rate" = skip ] && exit 125
[ $((luck / 65536 % 100)) -ge "$rate" ]
"""


@pytest.fixture(autouse=True)
def luck(tmp_path, monkeypatch):
    (tmp_path / "luck").write_text("1\n")
    monkeypatch.setenv("LUCK", str(tmp_path / "luck"))
    return tmp_path / "luck"


def with_rates(history, length, rates):
    changes = {number: {"rate": f"{rate}\n"} for number, rate in rates.items()}
    changes[0]["check"] = CHECK
    return history.line(length, changes)


def test_it_names_the_commit_with_its_counts_and_a_predicate_that_repeats(history):
    commits = with_rates(history, 12, {0: 0, 7: 60})
    result = history.bisect("--flaky", "--good", commits[0], "--", "./check")
    assert (result["status"], result["culprit"]["sha"]) == ("found", commits[7])
    odds = result["odds"]
    assert odds["confidence"] >= 0.99
    assert odds["culprit"]["failures"] > 0 == odds["parent"]["failures"]
    assert len(result["confirmation"]) == odds["culprit"]["runs"] + odds["parent"]["runs"]
    for commit, code in [(6, 0), (7, 1), (7, 1), (7, 1), (7, 1)]:
        history.git("checkout", "-q", commits[commit])
        assert subprocess.run([result["predicate"]], cwd=history.path, check=False).returncode == code


def test_the_same_rate_everywhere_is_flaky(history):
    commits = with_rates(history, 4, {0: 50})
    result = history.bisect("--flaky", "--confidence", "0.8", "--good", commits[0], "--", "./check")
    assert (result["status"], result["culprit"]) == ("flaky", None)


@pytest.mark.parametrize(
    ("rates", "status"),
    [({0: 0}, "bad_passes"), ({0: 100}, "good_fails"), ({0: "skip", 1: 100}, "unsupported")],
)
def test_ends_that_show_no_rise(history, rates, status):
    commits = with_rates(history, 2, rates)
    assert (
        history.bisect("--flaky", "--confidence", "0.6", "--good", commits[0], "./check")["status"] == status
    )


def test_untestable_commits_give_a_range(history):
    commits = with_rates(history, 7, {0: 0, 3: "skip", 5: 100})
    result = history.bisect("--flaky", "--good", commits[0], "--", "./check")
    assert (result["status"], result["candidates"]) == ("range", commits[3:6])


def test_with_no_good_end_it_looks_back(history):
    commits = with_rates(history, 18, {0: 0, 6: 100})
    assert history.bisect("--flaky", "--", "./check")["culprit"]["sha"] == commits[6]


def test_a_good_end_on_another_branch_and_a_culprit_inside_a_merge(history):
    base = with_rates(history, 1, {0: 0})[-1]
    history.git("checkout", "-q", "-b", "release")
    good = history.commit()
    history.git("checkout", "-q", "-b", "topic", base)
    _, culprit, _ = history.commit(), history.commit({"rate": "100\n"}), history.commit()
    history.git("checkout", "-q", "main")
    history.commit()
    merge = history.merge("topic")
    result = history.bisect("--flaky", "--good", good, "--", "./check")
    assert (result["culprit"]["sha"], result["merge"], result["good"]["sha"]) == (culprit, merge, base)


def test_a_stopped_search_resumes_where_it_was(history):
    commits = with_rates(history, 12, {0: 0, 7: 80})
    words = ("--flaky", "--good", commits[0], "--", "./check")
    stopped = history.bisect("--max-runs", 8, *words)
    assert stopped["status"] == "incomplete"
    assert commits[7] in stopped["candidates"]
    resumed = history.bisect("--resume", *words)
    assert resumed["steps"][:8] == stopped["steps"]
    assert resumed["culprit"]["sha"] == commits[7]


def test_it_hunts_the_test_that_failed_and_not_another(history):
    suite = "import os, unittest\nclass T(unittest.TestCase):\n" + "".join(
        f"    def test_{name}(self): assert not os.path.exists('{name}')\n" for name in ("old", "new")
    )
    commits = history.line(5, {0: {"test_it.py": suite}, 1: {"old": ""}, 4: {"new": ""}, 5: {"old": None}})
    result = history.bisect("--flaky", "--good", commits[0], "--", "python -m unittest -v")
    assert (result["culprit"]["sha"], result["tests"]) == (commits[4], ["test_it.T.test_new"])


def test_the_advice_prices_the_rate_seen():
    needed = expected_runs(3 / 10, 1000, 0.95)
    assert price_of_flaky(3, 10, needed, 30 * needed).endswith(
        "(3 in 10) that would take about 100 runs, or 52 minutes."
    )
    assert "1 in 30" in price_of_flaky(0, 3, needed, 1)
    assert expected_runs(1, 1000, 0.95) == 19


SUITE = "import os, unittest\nclass T(unittest.TestCase):\n"


def suite(**files_that_break):
    tests = (
        f"    def {name}(self): assert not os.path.exists({file!r})\n"
        for name, file in files_that_break.items()
    )
    return {"test_it.py": SUITE + "".join(tests)}


@pytest.mark.parametrize("flags", [(), ("--flaky",)])
def test_a_renamed_test_is_traced_to_its_break(history, flags):
    commits = history.line(12, {0: suite(test_old="bug"), 4: {"bug": ""}, 11: suite(test_new="bug")})
    result = history.bisect(*flags, "--no-explain", "--good", commits[0], "--", "python -m unittest")
    assert (result["culprit"]["sha"], result["tests"]) == (commits[4], ["test_it.T.test_new"])


def test_each_test_gets_its_own_culprit_and_an_old_failure_none(history):
    first = {**suite(test_a="a", test_b="b", test_old="old"), "old": ""}
    commits = history.line(4, {0: first, 1: {"a": ""}, 3: {"b": ""}})
    result = history.bisect(
        "--flaky", "--confidence", "0.9", "--good", commits[0], "--", "python -m unittest"
    )
    named = [(each["culprit"]["sha"], each["tests"]) for each in (result, *result["more"])]
    assert named == [(commits[1], ["test_it.T.test_a"]), (commits[3], ["test_it.T.test_b"])]


def test_jobs_overlap_and_a_collision_is_not_taken_for_the_failure(history, tmp_path):
    lock, met = tmp_path / "lock", tmp_path / "met"
    collide = f"mkdir {lock} 2>&- || {{ touch {met}; exit 1; }}; sleep 0.1; rmdir {lock}\n"
    commits = history.line(4, {0: {"serve": ""}, 1: {"serve": collide}, 4: {"bug": ""}})
    words = ("--flaky", "--confidence", "0.9", "--jobs", 4, "--no-explain", "--good", commits[0])
    assert history.bisect(*words, "--", "sh serve && ! test -e bug")["culprit"]["sha"] == commits[4]
    assert met.exists()


def test_a_flake_of_the_good_end_does_not_switch_jobs_off(history, tmp_path):
    # The third run of the good end is one of the first two that overlap.
    count = f"n=1; until mkdir {tmp_path}/$n 2>&-; do n=$((n + 1)); done; test $n != 3"
    commits = history.line(2, {0: {"check": count}, 2: {"check": "false"}})
    result = search(history, "sh check", good=commits[0], flaky=True, confidence=0.9, jobs=2)
    assert (culprit_of(result), result.notes) == (commits[2], ())


def test_swapped_ends_are_an_answer_and_not_wrong_use(history):
    commits = with_rates(history, 2, {0: 0, 1: 100})
    done = history.firstbad(
        "run", "--flaky", "--confidence", "0.6", "--good", "HEAD", "--bad", commits[0], "./check"
    )
    assert (done.returncode, "swapped" in done.stdout) == (1, True)
