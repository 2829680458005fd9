import shutil
from pathlib import Path

import pytest

from firstbad.errors import FirstbadError
from firstbad.hunt import rounds
from firstbad.hunt.runs import journal
from tests.support.searching import OK, breaking_line, culprit_of, request_for, runs_in, search


@pytest.mark.parametrize("jobs", [1, 3])
def test_a_spent_limit_is_resumed_and_repeats_nothing(history, tmp_path, jobs):
    shas = breaking_line(history, 16, 11)
    options = {"command": f"echo >> {tmp_path}/runs; {OK}", "good": shas[0], "max_runs": 4, "jobs": jobs}
    first = result = search(history, **options)
    assert (first.status, len(first.steps), shas[11] in first.candidates) == ("incomplete", 4, True)
    assert len(first.candidates) < 16
    for _ in range(6):
        result = search(history, **options, resume=True)
    assert culprit_of(result) == shas[11]
    assert len({step.log for step in result.steps}) == len(result.steps)
    if jobs == 1:
        assert len((tmp_path / "runs").read_text()) == len(result.steps) == 12


def test_the_budget_ends_a_run_that_is_under_way(history):
    shas = breaking_line(history, 3, 2)
    result = search(history, "sleep 600", good=shas[0], budget=0.3)
    assert (result.status, list(result.candidates), result.steps) == ("incomplete", shas[1:], ())


def test_a_line_that_a_kill_cut_short_is_passed_over(history, tmp_path):
    shas = breaking_line(history, 4, 2)
    options = {"good": shas[0], "out": str(tmp_path / "out")}
    search(history, max_runs=3, **options)
    path = tmp_path / "out" / journal.FILE_NAME
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes()[:-40].replace(b"\n", b"\r\n"))
    assert len(journal.read(path).observations) == 2
    assert culprit_of(search(history, resume=True, **options)) == shas[2]


def test_the_journal_of_another_search_is_refused_and_kept(history, tmp_path):
    shas = breaking_line(history, 4, 2)
    search(history, good=shas[0], out=str(tmp_path / "out"))
    before = (tmp_path / "out" / journal.FILE_NAME).read_bytes()
    with pytest.raises(FirstbadError, match="other ends or another check"):
        search(history, "false", good=shas[0], out=str(tmp_path / "out"), resume=True)
    assert (tmp_path / "out" / journal.FILE_NAME).read_bytes() == before


def test_rounds_pass_the_journal_on_and_survive_a_lost_runner(history, tmp_path):
    shas = breaking_line(history, 24, 13)
    shared = tmp_path / "shared"
    asked = []
    while commits := rounds.next_round(request_for(history, good=shas[0], out=str(shared)), 4):
        asked.append(commits)
        folders = []
        for sha in commits[:1] + commits[2:] if len(asked) == 1 else commits:
            folders.append(shutil.copytree(shared, tmp_path / f"{len(asked)}-{sha}"))
            rounds.probe_commit(request_for(history, good=shas[0], out=str(folders[-1])), sha)
        rounds.merge_journals([folder / journal.FILE_NAME for folder in folders], shared)
    result = search(history, good=shas[0], out=str(shared), resume=True, max_runs=6)
    assert (culprit_of(result), len(asked) <= 3) == (shas[13], True)
    assert len(runs_in(result, "anchor")) == 2
    assert all(Path(step.log).is_file() for step in result.steps)


def test_another_env_value_is_a_fresh_search_and_the_journal_keeps_no_value(history):
    shas = history.line(6, {2: {"first-file": ""}, 5: {"second-file": ""}})
    for value, at in (("first-file", 2), ("second-file", 5)):
        result = search(history, '! test -e "$FILE"', good=shas[0], env={"FILE": value}, resume=True)
        assert culprit_of(result) == shas[at]
    assert "-file" not in Path(result.predicate).with_name(journal.FILE_NAME).read_text()


def test_a_run_that_a_shorter_timeout_ended_is_not_reused(history):
    shas = history.line(2, {0: {"check": "exit 0"}, 1: {"check": "sleep 2"}, 2: {"check": "exit 1"}})
    options = {"command": "sh check", "good": shas[0], "confirm": 1, "resume": True}
    assert search(history, timeout=1.5, **options).status == "range"
    assert culprit_of(search(history, timeout=60, **options)) == shas[2]
