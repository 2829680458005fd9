"""The search itself, with an installer that starts quickly. `test_installers.py` has the real ones."""

import json
import math
import subprocess
import sys
from html import unescape
from pathlib import Path

import pytest

from firstbad.errors import FirstbadError
from firstbad.options import read_options
from firstbad.report import markdown
from firstbad.request import Hints, JobVersions
from firstbad.result import Drift
from tests.support.history import START
from tests.support.package_index import DAY, QUICK_INSTALLER, PackageIndex
from tests.support.searching import culprit_of, search


@pytest.fixture
def index(monkeypatch):
    with PackageIndex() as index:
        monkeypatch.setenv("PIP_INDEX_URL", f"{index.url}/simple")
        monkeypatch.setenv("PIP_CONFIG_FILE", "/dev/null")
        yield index


def publish(index, name, *days, **more):
    """1.0 on the first of these days, 2.0 on the second, and so on."""
    for number, day in enumerate(days, start=1):
        index.publish(name, f"{number}.0", day, **more)


def project(history, needs, passes_if):
    """`passes_if` is shell arithmetic over the installed major versions, and `state`."""
    check = f". ./versions; . ./state; [ $(({passes_if})) = 1 ]\n"
    return history.commit(
        {"install.py": QUICK_INSTALLER, "needs": needs, "check": check, "state": "state=0\n"}
    )


def hunt(history, **options):
    setup = f"{sys.executable} -IS install.py $(cat needs)"
    return search(history, "sh check", setup=setup, **{"confirm": 1, **options})


def proved(result):
    return [(each.name, each.before, each.after) for each in result.drift if each.proved]


def test_it_names_a_transitive_release_within_the_run_target_and_resumes(history, index):
    publish(index, "web", -9, 2, 5, 11, needs=["tool"])
    publish(index, "tool", -9, 1, 4, 7, 10, 13)
    publish(index, "pinned", -9, 3, 6, 12)
    good = project(history, "web pinned==1", "tool < 4")
    history.commit()

    stopped = hunt(history, good=good, confirm=3, max_runs=5)
    assert stopped.status == "incomplete"
    assert not proved(stopped)
    result = hunt(history, good=good, confirm=3, resume=True)
    assert (result.status, result.culprit) == ("good_fails", None)
    assert result.drift == (
        Drift("package", "tool", "3.0", "4.0", True),
        Drift("package", "web", "1.0", "4.0"),
    )
    assert result.summary.startswith(
        "No commit is to blame. tool 4.0 (published 21 November 2023, needed by web) broke"
    )
    assert result.summary.endswith("It failed 3 runs, and passed 3 with 3.0 and all else the same.")
    assert result.next_steps[0].startswith("Add `tool<4`")
    assert sorted(step.outcome for step in result.confirmation) == ["fail"] * 3 + ["pass"] * 3
    assert len(result.steps) <= 2 * math.log2(8) + 10
    assert [result.steps[0].installed, result.steps[3].installed] == ["", "the packages of 14 November 2023"]
    assert "| today's packages, without tool 4.0 and later |" in unescape(markdown.render(result))
    assert len(list(Path(result.predicate).with_name("logs").iterdir())) == len(result.steps)


@pytest.mark.parametrize(
    ("passes_if", "named", "words"),
    [
        ("a < 2 || b < 3", [("b", "2.0", "3.0"), ("a", "1.0", "2.0")], "only together"),
        ("a < 2 && b < 3", [("a", "1.0", "2.0"), ("b", "2.0", "3.0")], "each broke"),
        ("a != 2 && b < 3", [("b", "2.0", "3.0")], "b 3.0"),
    ],
    ids=["a pair", "two faults", "one was mended"],
)
def test_two_packages(history, index, passes_if, named, words):
    publish(index, "a", -9, 1, 6)
    publish(index, "b", -9, 1, 5)
    result = hunt(history, good=project(history, "a b", passes_if))
    assert proved(result) == named
    assert words in result.summary


def test_a_fault_that_was_mended_and_came_again_is_traced_to_its_return(history, index):
    publish(index, "a", -9, *range(1, 8))
    result = hunt(history, good=project(history, "a", "a == 1 || a == 6 || a == 7"))
    assert proved(result) == [("a", "7.0", "8.0")]
    assert result.notes == ("An earlier fault came with `a` 2.0 and was gone in 6.0.",)
    assert len(result.steps) <= 2 * math.log2(7) + 10


@pytest.mark.parametrize(("passes_if", "limit"), [("a < 3", "a<3"), ("a < 2", "a<2")])
def test_the_limit_lets_in_a_later_release_of_the_old_series_only_if_it_passes(
    history, index, passes_if, limit
):
    for version, day in (("1.0", -9), ("3.0", 2), ("2.0", 4)):
        index.publish("a", version, day)
    result = hunt(history, good=project(history, "a", passes_if))
    assert proved(result) == [("a", "1.0", "3.0")]
    assert result.next_steps[0].startswith(f"Add `{limit}`")


@pytest.mark.parametrize(("option", "named"), [("--prerelease allow", "2.0rc1"), ("", "2.0")])
def test_a_prerelease_counts_where_the_installer_takes_it(history, index, option, named):
    for version, day in (("1.0", -9), ("2.0rc1", 1), ("2.0", 2)):
        index.publish("a", version, day)
    setup = f"uv pip install --no-config --python {sys.executable} -i $PIP_INDEX_URL {option} --target site a"
    result = search(history, "test -d site/a-1.0.dist-info", good=history.commit(), setup=setup, confirm=1)
    assert proved(result) == [("a", "1.0", named)]


def test_runs_that_disagree_with_the_same_packages_are_flaky(history, index, tmp_path):
    publish(index, "a", -9)
    project(history, "a", "1")
    only_second_passes = f"echo >> {tmp_path}/runs; [ $(wc -l < {tmp_path}/runs) = 2 ]"
    result = hunt(history, good=history.commit({"check": only_second_passes}))
    assert (result.status, result.drift) == ("flaky", ())


def test_a_release_that_only_lets_another_move_is_innocent(history, index):
    index.publish("web", "1.0", -9, needs=["tool==1"])
    index.publish("web", "2.0", 3, needs=["tool"])
    publish(index, "tool", -9, -8, -7)
    result = hunt(history, good=project(history, "web", "tool < 3"))
    assert proved(result) == [("tool", "2.0", "3.0")]


@pytest.mark.parametrize("later", [0, 2])
def test_of_two_that_only_move_together_the_dependent_is_named(history, index, later):
    for number, day in ((1, -9), (2, 3)):
        index.publish("web", f"{number}.0", day, needs=[f"core=={number}"])
        index.publish("core", f"{number}.0", day + 1)
    for number in range(3, 3 + later):
        index.publish("web", f"{number}.0", number + 2, needs=["core==2"])
    result = hunt(history, good=project(history, "web", "web < 2"))
    assert proved(result) == [("web", "1.0", "2.0")]
    assert "but core, which moves with it" in result.summary


def test_a_plug_in_whose_newer_release_needs_the_guilty_one_is_innocent(history, index):
    for number, day in ((1, -9), (2, 3)):
        index.publish("core", f"{number}.0", day)
        index.publish("linter", f"{number}.0", day + 1, needs=[f"core=={number}"])
    index.publish("plug", "1.0", -9, needs=["linter"])
    index.publish("plug", "2.0", 8, needs=["linter==2"])
    result = hunt(history, good=project(history, "plug", "core < 2"))
    assert proved(result) == [("linter", "1.0", "2.0")]
    assert "but core, which" in result.summary


def test_the_first_release_that_fails_is_named_when_the_error_changed_later(history, index):
    publish(index, "a", -9, 1, 2)
    project(history, "a", "1")
    errors = "a=2) echo 'KeyError: colour'; exit 1;; a=3) echo 'OSError: the disk is read-only'; exit 2;;"
    result = hunt(history, good=history.commit({"check": f"case $(cat versions) in {errors} esac"}))
    assert proved(result) == [("a", "1.0", "2.0")]
    assert any(note.endswith("begins with 3.0.") for note in result.notes)


def test_a_commit_and_a_release_are_both_reported_and_the_predicate_keeps_the_date(history, index):
    publish(index, "a", -9, 5)
    good = project(history, "a", "a < 2 && state == 0")
    history.commit()
    culprit = history.commit({"state": "state=1\n"})
    history.commit()
    result = hunt(history, good=good)
    assert culprit_of(result) == culprit
    assert proved(result) == [("a", "1.0", "2.0")]
    assert "a 2.0" in result.summary
    assert "--as-of 2023-11-14T23:13:20Z" in result.reproduce
    for sha, code in ((result.parent.sha, 0), (culprit, 1)):
        history.git("checkout", "-q", sha)
        assert subprocess.run([result.predicate], cwd=history.path).returncode == code


def test_a_commit_that_needs_a_later_release_is_innocent(history, index):
    publish(index, "a", -9, 2)
    publish(index, "b", -9, 4)
    good = project(history, "a b", "b < 2 && a > state")
    history.clock += 5 * DAY
    history.commit({"state": "state=1\n"})
    result = hunt(history, good=good)
    assert (result.status, proved(result)) == ("good_fails", [("b", "1.0", "2.0")])


@pytest.mark.parametrize("options", [{"as_of": "commit"}, {}], ids=["asked", "no good end"])
def test_the_first_commit_after_a_release_is_innocent(history, index, options):
    publish(index, "a", -9, 2)
    good = project(history, "a", "a < 2")
    history.clock += 3 * DAY
    history.commit()
    result = hunt(history, **options, good=good if options else None)
    assert (result.status, proved(result)) == ("good_fails", [("a", "1.0", "2.0")])


@pytest.mark.parametrize(("states", "guilty"), [((1, 1), None), ((1, 2), 1), ((2, 2), 0)])
def test_looking_back_blames_no_old_commit_that_only_a_later_release_rejects(history, index, states, guilty):
    publish(index, "a", -9, 3)
    project(history, "a", "state == 0 || (state == 1 && a < 2)")
    commits = [history.commit({"state": f"state={state}\n"}) for state in states]
    result = hunt(history)
    assert (result.culprit and commits.index(result.culprit.sha)) == guilty
    assert guilty is not None or proved(result) == [("a", "1.0", "2.0")]


def test_an_old_commit_that_passed_in_its_day_is_cleared_when_no_other_cause_is_found(history, index):
    publish(index, "a", -9, 3)
    project(history, "a", "state == 0 || (state == 1 && a < 2)")
    sound = history.commit({"state": "state=1\n"})
    publish(index, "late", 9)
    history.commit({"needs": "a late"})  # No date before today's can install it.
    result = hunt(history)
    assert (result.status, result.culprit) == ("good_fails", None)
    assert result.summary.startswith(f"The failure goes back to {sound[:8]}. That commit passes with")


def test_as_of_a_date_is_part_of_the_journals_key(history, index):
    publish(index, "a", -9, 5)
    good = project(history, "a", "a < 2 && state == 0")
    culprit = history.commit({"state": "state=1\n"})
    assert culprit_of(hunt(history, good=good, as_of="2023-11-18")) == culprit
    assert hunt(history, good=good, as_of="2023-11-19", resume=True).status == "good_fails"


def test_a_date_before_the_first_release_is_pointed_out(history, index):
    publish(index, "a", -9)
    result = hunt(history, good=project(history, "a", "1"), as_of="2023-10-01")
    assert result.next_steps[0].startswith("The set-up had only the packages of 1 October 2023.")


@pytest.mark.parametrize("text", ["last year", "2023-13-01", "", "0"])
def test_as_of_takes_a_date_or_commit(text):
    with pytest.raises(FirstbadError, match="2023-09-29"):
        read_options({"as-of": [text]})


def test_a_set_up_that_a_release_broke(history, index):
    publish(index, "a", -9, 5)
    good = project(history, "a", "1")
    setup = f"{sys.executable} -IS install.py a && grep -q a=1 versions"
    assert proved(search(history, "true", good=good, setup=setup, confirm=1)) == [("a", "1.0", "2.0")]


def test_an_index_with_no_dates_gives_what_the_logs_show(history, index):
    index.dated = False
    publish(index, "a", -9, 5)
    green = JobVersions(
        {"python": "3.11.1"}, packages={"a": "1.0"}, runner="ubuntu-24.04 1", started=START + DAY
    )
    red = JobVersions({"python": "3.11.2"}, packages={"a": "2.0"}, runner="ubuntu-24.04 2")
    result = hunt(history, good=project(history, "a", "a < 2"), hints=Hints(green=green, red=red))
    assert result.status == "good_fails"
    assert result.drift == (
        Drift("package", "a", "1.0", "2.0"),
        Drift("toolchain", "python", "3.11.1", "3.11.2"),
        Drift("runner", "ubuntu-24.04", "1", "2"),
    )
    assert any("no publication dates for `a`" in note for note in result.notes)


def test_a_yanked_release_gives_the_list_and_no_name(history, index):
    index.publish("a", "1.0", -9, yanked=True)
    index.publish("a", "2.0", 5)
    result = hunt(history, good=project(history, "a", "a < 2"))
    assert (result.status, result.drift) == ("good_fails", (Drift("package", "a", None, "2.0"),))
    assert "is both the good end and the bad end" in result.summary
    comment = markdown.render(result)
    assert ("`a` now `2.0`" in comment, "not run" in comment) == (True, False)
    assert "Its log is `logs/002-" in comment


def test_a_failure_that_no_date_mends_names_nothing(history, index):
    publish(index, "a", -9, 5)
    result = hunt(history, good=project(history, "a", "0"))
    assert (result.status, result.drift) == ("good_fails", (Drift("package", "a", "1.0", "2.0"),))


def test_an_environment_that_is_only_used_costs_no_run(history):
    good = history.commit({".gitignore": "node_modules\n", "package.json": "{}"})
    history.write({"node_modules/left/package.json": json.dumps({"name": "left", "version": "2.0.0"})})
    history.commit()
    result = search(history, "false", good=good)
    assert (result.status, len(result.steps), result.drift) == ("good_fails", 3, ())
    assert "--setup 'npm install'" in result.next_steps[0]
