"""Nothing is searched until bad fails and good passes."""

import pytest

from firstbad.errors import FirstbadError
from firstbad.request import Hints
from tests.support.history import START
from tests.support.searching import OK, breaking_line, culprit_of, runs_in, search


def failing_on(tmp_path, condition):
    """A command whose outcome depends on `$n`, the number of the run."""
    return f"echo >> {tmp_path}/runs; n=$(wc -l < {tmp_path}/runs); ! {{ {condition}; }}"


def test_nothing_broken(history):
    shas = history.line(4, {})
    result = search(history, "true", good=shas[0], repeat=4, hints=Hints(ci_failed=True))
    assert (result.status, result.culprit) == ("bad_passes", None)
    assert [(step.sha, step.outcome) for step in result.steps] == [(shas[4], "pass")] * 4
    assert "4 runs, although CI failed there" in result.summary
    assert all(words in result.next_steps[0] for words in ("53%", "--repeat", "--flaky"))


def test_drift_blames_nobody(history):
    shas = history.line(4, {})
    result = search(history, "false", good=shas[0])
    assert (result.status, result.culprit, runs_in(result, "search")) == ("good_fails", None, [])


@pytest.mark.parametrize("offset", range(12))
def test_a_flake_of_one_in_twelve_names_nobody(history, tmp_path, offset):
    shas = history.line(3, {})
    result = search(history, failing_on(tmp_path, f"[ $((n % 12)) = {offset} ]"), good=shas[0])
    assert result.status == ("flaky" if offset in (1, 2, 3) else "bad_passes")
    assert result.culprit is None


def test_a_flaky_answer_shows_its_runs_and_the_way_on(history, tmp_path):
    shas = history.line(3, {})
    result = search(history, failing_on(tmp_path, "[ $n -le 2 ]"), good=shas[0])
    assert result.status == "flaky"
    assert [(step.sha, step.outcome) for step in result.confirmation] == [
        (shas[0], "fail"),
        (shas[0], "pass"),
    ]
    assert "1 of 2 runs" in result.summary
    assert "Tighten" in result.next_steps[0]
    assert "--flaky" in result.next_steps[1]


@pytest.mark.parametrize("setup", [None, "true"])
def test_a_flake_during_confirmation_names_nobody(history, tmp_path, setup):
    shas = breaking_line(history, 4, 3)
    at_parent = f"[ $FIRSTBAD_SHA != {shas[2]} ] || {{ {failing_on(tmp_path, '[ $((n % 2)) = 0 ]')}; }}"
    assert search(history, f"{OK} && {{ {at_parent}; }}", good=shas[0], setup=setup).status == "flaky"


def test_an_untestable_end_is_unsupported(history):
    shas = breaking_line(history, 3, 2, {1: {"builds": ""}})
    result = search(history, good=shas[0], setup="test -e builds")
    assert result.status == "unsupported"
    assert f"good end {shas[0][:8]} cannot be tested: set-up exited with 1" in result.summary


@pytest.mark.parametrize("command", ["pytset -q", ("pytset", "-q"), "python no_such_script.py"])
@pytest.mark.parametrize("good", ["HEAD~2", None])
def test_a_typo_is_a_configuration_error(history, command, good):
    history.line(2, {})
    with pytest.raises(FirstbadError, match="not found"):
        search(history, command, good=good)


def test_a_script_that_is_not_committed_points_to_overlay(history):
    shas = breaking_line(history, 4, 3)
    history.write({"tools/check.sh": f"#!/bin/sh\n{OK}\n"})
    with pytest.raises(FirstbadError, match=r"--overlay tools/check\.sh"):
        search(history, "./tools/check.sh", good=shas[0])
    assert (
        culprit_of(search(history, "./tools/check.sh", good=shas[0], overlay=("tools/check.sh",))) == shas[3]
    )


def test_a_commit_that_removes_the_command_is_the_culprit(history):
    shas = history.line(4, {0: {"check": "#!/bin/sh\n"}, 2: {"check": None}})
    assert culprit_of(search(history, "./check", good=shas[0])) == shas[2]


def test_with_no_good_it_looks_back(history):
    shas = breaking_line(history, 12, 6)
    history.git("tag", "-am", "release", "v1", shas[5])
    result = search(history)
    assert (culprit_of(result), result.good.sha) == (shas[6], shas[5])


def test_since_starts_at_a_date_and_goes_on_until_one_passes(history):
    shas = breaking_line(history, 12, 6)
    result = search(history, since=f"@{START + 10 * 3600 + 60} +0000")
    assert [step.sha for step in runs_in(result, "anchor")] == [shas[12], shas[9], shas[6], shas[0]]
    assert culprit_of(result) == shas[6]


def test_since_refuses_what_is_no_date(history):
    history.line(1, {})
    with pytest.raises(FirstbadError, match="not a date"):
        search(history, since="banana")


@pytest.mark.parametrize("older", ["exit 125", "exit 3", "exit 1"])
def test_it_does_not_stride_past_the_good_commits(history, older):
    shas = history.line(18, {0: {"check": older}, 6: {"check": "exit 0"}, 9: {"check": "exit 1"}})
    assert culprit_of(search(history, "sh check")) == shas[9]


def test_one_commit_has_nothing_to_compare_with(history):
    history.commit()
    result = search(history, "false")
    assert (result.status, "only commit" in result.summary) == ("good_fails", True)


def release_branch(history, at, files=None):
    history.git("checkout", "-qb", "release", at)
    tip = history.commit(files)
    history.git("checkout", "-q", "main")
    return tip


def test_good_on_a_release_branch(history):
    shas = breaking_line(history, 6, 4)
    result = search(history, good=release_branch(history, shas[2]))
    assert culprit_of(result) == shas[4]
    assert any(f"merge bases, {shas[2][:8]} passes" in note for note in result.notes)


def test_a_fault_that_was_mended_only_on_the_release_branch(history):
    shas = breaking_line(history, 6, 2)
    result = search(history, good=release_branch(history, shas[3], {"state": "ok\n"}))
    assert result.status == "good_fails"
    assert f"merge base {shas[3][:8]} fails" in result.summary


def test_every_merge_base_is_tested(history):
    root = history.commit({"state": "ok\n"})
    left = history.commit()
    right = release_branch(history, root)
    history.merge("release")
    history.git("checkout", "-q", "release")
    good = history.merge(left)
    history.git("checkout", "-q", "main")
    culprit = history.commit({"state": "bad\n"})
    history.commit()
    result = search(history, good=good)
    assert culprit_of(result) == culprit
    assert {left, right} <= {step.sha for step in runs_in(result, "anchor")}


def test_swapped_ends_are_explained(history):
    shas = breaking_line(history, 4, 2)
    result = search(history, good=shas[4], bad=shas[0])
    assert (result.status, "swapped" in result.next_steps[0]) == ("bad_passes", True)
    mended = search(history, f"! {OK}", good=shas[4], bad=shas[0])
    assert (mended.status, "mended" in mended.summary) == ("good_fails", True)
