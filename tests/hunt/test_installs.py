"""Installs are made side by side, and used again, without a wrong name."""

from dataclasses import replace

import pytest

from firstbad.hunt.engine import hunt
from firstbad.options import read_options
from firstbad.request import Hints, WorkflowCheck
from firstbad.sandbox.side_by_side import cores
from tests.support.searching import OK, breaking_line, culprit_of, request_for, search
from tests.support.workflows import CI, job

pytestmark = pytest.mark.skipif(cores() < 2, reason="installs overlap only with two cores")


@pytest.fixture
def events(tmp_path):
    (tmp_path / "events").touch()
    return tmp_path / "events"


def meeting(events):
    """A set-up that ends only once another has begun: the first waits for the second, which waits for its end."""
    count = f"$(grep -c {{}} {events})"
    begun, ended = count.format("begin"), count.format("end")
    return f"""echo begin >> {events}; mine={begun}
if [ $((mine % 2)) = 1 ]; then until [ {begun} -gt $mine ]; do sleep 0.02; done
else until [ {ended} -ge $((mine - 1)) ]; do sleep 0.02; done; sleep 0.3; fi; echo end >> {events}"""


@pytest.mark.parametrize(("length", "pairs"), [(1, 1), (8, 2)])
def test_the_good_end_is_installed_beside_another_and_no_test_runs_meanwhile(history, events, length, pairs):
    shas = breaking_line(history, length, 1)
    result = search(history, f"echo test >> {events}; {OK}", good=shas[0], setup=meeting(events), timeout=60)
    assert culprit_of(result) == shas[1]
    words = " ".join(events.read_text().split())
    assert words.count("begin begin end end test") == pairs == words.count("begin") / 2
    assert [step.outcome for step in result.confirmation].count("pass") == 3


@pytest.mark.parametrize(("at", "inner"), [(5, [5, 4]), (8, [7])])
def test_each_inner_side_is_installed_once_and_tested_right_after(history, events, at, inner):
    shas = breaking_line(history, 8, at)
    setup, test = (f"echo {word}:$FIRSTBAD_SHA >> {events}" for word in ("install", "test"))
    assert culprit_of(search(history, f"{test}; {OK}", good=shas[0], setup=setup)) == shas[at]
    words = events.read_text().split()
    later = [(word, words[n + 1]) for n, word in enumerate(words) if word.startswith("install")][2:]
    assert later == [(f"install:{shas[n]}", f"test:{shas[n]}") for n in inner]


def test_the_log_of_a_run_has_the_install_that_was_made_ahead_for_it(history):
    shas = breaking_line(history, 1, 1)
    result = search(history, good=shas[0], setup="echo installing $FIRSTBAD_SHA")
    with open(next(step.log for step in result.steps if step.sha == shas[0])) as log:
        assert f"installing {shas[0]}" in log.read()


def test_an_install_that_fails_beside_another_is_made_again_alone(history, tmp_path):
    shas = breaking_line(history, 4, 3)
    lock, met = tmp_path / "lock", tmp_path / "met"
    wait = f"until [ -e {met} ]; do sleep 0.02; done"
    setup = f"mkdir {lock} || {{ touch {met}; exit 1; }}; {wait}; rmdir {lock}"
    result = search(history, good=shas[0], setup=setup, timeout=60)
    assert (culprit_of(result), {step.outcome for step in result.steps}) == (shas[3], {"pass", "fail"})


@pytest.mark.parametrize("late", ["true", "sleep 0.8; false"], ids=["in order", "the older ends last"])
def test_a_set_up_that_writes_outside_its_tree_blames_no_commit_for_a_stale_build(history, tmp_path, late):
    changes = {0: {"lib": "1\n", "wanted": "1\n"}, 2: {"lib": "2\n", "wanted": "2\n"}, 4: {"lib": "3\n"}}
    shas = history.line(4, changes)
    setup = f"grep -q 1 lib && {{ {late}; }}; to={tmp_path}/built; cat lib > $to"
    result = search(history, f"cmp -s wanted {tmp_path}/built", good=shas[0], setup=setup, confirm=1)
    assert culprit_of(result) == shas[4]


def test_a_new_test_is_not_blamed_on_the_install_of_its_parent(history, tmp_path):
    """The parent's install ends last. Only a run on the commit's own shows that it is innocent."""
    changes = {0: {"lib": "old\n", "wanted": "old\n"}, 2: {"lib": "old new\n", "wanted": "new\n"}}
    shas = history.line(4, changes | {4: {"lib": "old\n"}})
    setup = f"grep -q new lib || sleep 0.8; to={tmp_path}/built; cat lib > $to"
    result = search(history, f"grep -qf wanted {tmp_path}/built", good=shas[0], setup=setup, confirm=1)
    assert culprit_of(result) == shas[4]


@pytest.mark.parametrize("as_job", [False, True])
def test_a_parent_that_passes_only_on_a_later_install_does_not_shift_the_blame(history, tmp_path, as_job):
    """The check wants `new` from c1 on. c2 brings that, and wants something else that is not there."""
    test = f"grep -qf wanted {tmp_path}/built"
    first = {"lib": "old\n", "wanted": "old\n", "build.sh": f"cp lib {tmp_path}/built\n"}
    first[CI] = job(f"- run: sh build.sh\n- {{name: Test, run: {test}}}")
    shas = history.line(2, {0: first, 1: {"wanted": "new\n"}, 2: {"lib": "old new\n", "wanted": "other\n"}})
    request = request_for(history, test, good=shas[0], setup=None if as_job else "sh build.sh", confirm=1)
    check = WorkflowCheck(CI, step="Test") if as_job else request.check
    assert culprit_of(hunt(replace(request, check=check))) == shas[1]


def test_nor_does_it_when_the_write_outside_the_tree_cannot_be_seen(history, tmp_path):
    first = {"lib": "old\n", "wanted": "old\n", "place": f"{tmp_path}/built"}
    changes = {0: first, 1: {"wanted": "new\n"}, 2: {"lib": "old new\n", "wanted": "other\n"}}
    shas = history.line(3, changes)
    test = f"grep -qf wanted {tmp_path}/built"
    assert culprit_of(search(history, test, good=shas[0], setup="cp lib $(cat place)", confirm=1)) == shas[1]


def test_an_install_that_another_spoilt_without_an_error_blames_nobody(history, tmp_path):
    """The second install finds the lock taken, leaves out its work, and ends last."""
    shas, lock, met = history.line(1, {}), tmp_path / "lock", tmp_path / "met"
    first = f"until [ -e {met} ]; do sleep 0.02; done; touch made; rmdir {lock}"
    second = f"touch {met}; while [ -e {lock} ]; do sleep 0.02; done; sleep 0.5"
    setup = f"if mkdir {lock}; then {first}; else {second}; fi"
    assert search(history, "test -e made", good=shas[0], setup=setup, confirm=1).status == "bad_passes"


def test_the_hunks_of_a_lone_commit_share_an_install(history, events):
    shas = history.line(1, {0: {"state": "ok\n"}, 1: {"state": "bad\n", **dict.fromkeys("abcz", "new\n")}})
    result = search(history, good=shas[0], setup=f"echo >> {events}", confirm=1, no_explain=False)
    assert culprit_of(result) == shas[1]
    assert [hunk.path for hunk in result.hunks] == ["state"]
    assert len(events.read_text()) == 4  # The ends, the revert, and the proof of the hunk.


def test_a_server_that_the_set_up_leaves_running_is_never_another_commits(history, tmp_path):
    shas = breaking_line(history, 2, 1)
    served = tmp_path / "served"
    serve = f"(trap 'rm -r {served}; exit' TERM; while :; do sleep 0.05; done) &"
    setup = f"to={served}; if mkdir $to; then cp state $to; {serve} sleep 0.6; fi"
    result = search(history, f"grep -q ok {served}/state", good=shas[0], setup=setup, confirm=1)
    assert (culprit_of(result), result.notes) == (shas[1], ())


@pytest.mark.parametrize(
    ("more", "options"), [("", {"one_at_a_time": True}), ("; : pip install -e .", {}), ("; : npm i -g a", {})]
)
def test_installs_stay_apart_when_asked_or_when_they_change_the_machine(history, events, more, options):
    shas = breaking_line(history, 1, 1)
    setup = f"echo install >> {events}{more}"
    result = search(history, f"echo test >> {events}; {OK}", good=shas[0], setup=setup, confirm=1, **options)
    assert culprit_of(result) == shas[1]
    assert events.read_text().split() == ["install", "test", "install", "test", "test", "test"]


def test_only_a_given_job_count_of_one_keeps_installs_apart():
    assert [read_options(given).one_at_a_time for given in ({}, {"jobs": ["1"]})] == [False, True]


def test_an_environment_that_the_test_step_makes_is_kept_and_other_files_are_not(history, events):
    shas = breaking_line(history, 1, 1)
    command = f"[ -d .tox ] || {{ mkdir .tox; echo made >> {events}; }}; mkdir output && {OK}"
    result = search(history, command, Hints(), good=shas[0], setup="true")
    assert (culprit_of(result), events.read_text().split()) == (shas[1], ["made", "made"])
