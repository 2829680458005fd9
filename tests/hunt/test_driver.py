import math
import subprocess

import pytest

from tests.support.searching import OK, breaking_line, culprit_of, runs_in, search


@pytest.mark.parametrize("at", range(1, 10))
def test_the_culprit_at_each_position_of_each_range(history, at):
    shas = breaking_line(history, 9, at)
    for size in range(at, 10):
        result = search(history, good=shas[0], bad=shas[size], confirm=1)
        assert (culprit_of(result), result.parent.sha) == (shas[at], shas[at - 1])


def test_the_flip_is_confirmed_three_times_in_both_orders(history):
    shas = breaking_line(history, 20, 13)
    result = search(history, good=shas[0])
    parent, culprit = (shas[12], "pass"), (shas[13], "fail")
    assert [(step.sha, step.outcome) for step in result.confirmation] == [
        parent,
        culprit,
        culprit,
        parent,
        parent,
        culprit,
    ]
    assert [(step.sha, step.outcome) for step in result.steps[:2]] == [(shas[20], "fail"), (shas[0], "pass")]
    assert len(result.steps) <= math.ceil(math.log2(20)) + 8


def test_an_unbuildable_stretch_gives_a_range(history):
    shas = history.line(9, {0: {"check": "exit 0"}, 4: {"check": "exit 125"}, 6: {"check": "exit 1"}})
    result = search(history, "sh check", good=shas[0])
    assert (result.status, result.culprit, list(result.candidates)) == ("range", None, shas[4:7])
    assert "exited with 125" in result.summary


@pytest.mark.parametrize("command", ["./check", "sh check", "python check"])
def test_a_script_that_is_absent_for_a_stretch(history, command):
    script = "#!/usr/bin/env python\n" if "python" in command else "#!/bin/sh\n"
    passing, failing = (
        f"{script}exit({code})" if "python" in command else f"{script}exit {code}" for code in (0, 1)
    )
    shas = history.line(
        8, {0: {"check": passing}, 3: {"check": None}, 6: {"check": passing}, 7: {"check": failing}}
    )
    result = search(history, command, good=shas[0], confirm=1)
    assert culprit_of(result) == shas[7]
    assert "skip" in [step.outcome for step in result.steps]


@pytest.mark.parametrize(("crash", "code"), [("kill -SEGV $$", 139), ("exit 255", 255)])
def test_a_crash_is_bad(history, crash, code):
    shas = breaking_line(history, 6, 4)
    result = search(history, f"{OK} || {crash}", good=shas[0])
    assert (culprit_of(result), result.steps[0].exit_code) == (shas[4], code)


def test_a_hang_is_bad_when_the_bad_end_hangs(history):
    shas = breaking_line(history, 2, 2)
    assert culprit_of(search(history, f"{OK} || sleep 600", good=shas[0], timeout=1.5, confirm=1)) == shas[2]


def test_a_hang_is_untestable_otherwise(history):
    shas = history.line(2, {0: {"check": "exit 0"}, 1: {"check": "sleep 600"}, 2: {"check": "exit 1"}})
    result = search(history, "sh check", good=shas[0], timeout=1.5)
    assert (result.status, list(result.candidates)) == ("range", shas[1:])


def pull_request(history, *changes):
    history.git("checkout", "-qB", "topic")
    shas = [history.commit(files) for files in changes]
    history.git("checkout", "-q", "main")
    return shas


def test_a_broken_draft_in_a_pull_request_is_not_blamed(history):
    good = history.commit({"state": "ok\n"})
    pull_request(history, {"state": "draft\n"}, None, None, {"state": "ok\n"})
    history.merge("topic")
    culprit = history.commit({"state": "bad\n"})
    history.commit()
    assert culprit_of(search(history, good=good)) == culprit


def test_the_search_goes_into_the_merge_and_past_a_mended_draft(history):
    good = history.commit({"state": "ok\n"})
    inside = pull_request(
        history, None, {"state": "draft\n"}, None, {"state": "ok\n"}, {"state": "bad\n"}, None
    )
    history.commit()
    merge = history.merge("topic")
    history.commit()
    result = search(history, good=good)
    assert (culprit_of(result), result.merge) == (inside[4], merge)


def test_the_merge_is_the_answer_when_its_commits_cannot_be_tested(history):
    good = history.commit({"check": "exit 0"})
    pull_request(history, {"check": "exit 125"}, {"check": "exit 1"})
    merge = history.merge("topic")
    assert culprit_of(search(history, "sh check", good=good)) == merge


def test_two_changes_that_break_only_together(history):
    good = history.commit()
    pull_request(history, {"left": ""})
    history.commit({"right": ""})
    merge = history.merge("topic")
    history.commit()
    result = search(history, "! test -e left -a -e right", good=good)
    assert (culprit_of(result), "only together" in result.summary) == (merge, True)


def test_identical_trees_share_a_verdict(history):
    shas = [history.commit({"state": "ok\n" if number < 11 else "bad\n"}) for number in range(17)]
    result = search(history, good=shas[0])
    assert (culprit_of(result), runs_in(result, "search")) == (shas[11], [])


def test_a_shared_verdict_that_is_wrong_is_caught(history):
    check = "[ $(git rev-list --count HEAD) -le 5 ]"
    shas = [history.commit({"check": check, "pad": str(number // 8)}) for number in range(9)]
    result = search(history, "sh check", good=shas[0])
    assert culprit_of(result) == shas[5]
    assert any("without any" in note for note in result.notes)


def test_the_predicate_works_with_git_bisect_run(history):
    shas = breaking_line(
        history, 8, 6, {0: {"check": "old"}, 4: {"unbuildable": ""}, 5: {"unbuildable": None}}
    )
    history.write({"check": f"{OK} || kill -SEGV $$"})
    result = search(history, "sh check", good=shas[0], overlay=("check",), setup="! test -e unbuildable")
    history.git("checkout", "--", "check")
    history.git("bisect", "start", shas[8], shas[0])
    assert f"{shas[6]} is the first bad commit" in history.git("bisect", "run", result.predicate)
    assert history.git("status", "--porcelain") == ""


def test_the_line_that_reproduces_it_does(history):
    shas = breaking_line(history, 4, 3)
    result = search(
        history, f'test "$WORD" = "it\'s" && {OK}', good=shas[0], env={"WORD": "it's"}, setup="true"
    )
    done = subprocess.run(
        ["sh", "-c", f'WORD="it\'s"; {result.reproduce}'], cwd=history.path, capture_output=True, text=True
    )
    assert (done.returncode, shas[3][:12] in done.stdout) == (0, True)
