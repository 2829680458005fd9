"""One table of histories, which every mode must answer alike."""

import pytest

from firstbad.hunt.checkpoints import checkpoint_search
from firstbad.hunt.engine import hunt
from firstbad.model import Outcome
from firstbad.request import CommandCheck, Options, Request
from tests.support.searching import png
from tests.support.turns import checkpoint

# A commit is `+` (good), `-` (bad) or `?` (cannot be tested). The files `left` and `right` are bad together.
STATE = "read state < state; [ -e left -a -e right ] && state=-; [ $state = '?' ] && exit 125; "
LUCK = 'read luck < "$LUCK"; luck=$(((luck * 1103515245 + 12345) % 2147483648)); echo $luck > "$LUCK"; '
NUMBER = {"metric": r"ms=(\d+)"}
MODES = {
    "verdict": (STATE + "[ $state = + ]", {}),
    "verdict, 3 jobs": (STATE + "[ $state = + ]", {"jobs": 3}),
    "flaky": (STATE + LUCK + "[ $state = + ] || [ $((luck / 65536 % 100)) -ge 70 ]", {"flaky": True}),
    "flaky, 3 jobs": (STATE + "[ $state = + ]", {"flaky": True, "jobs": 3}),
    "metric": (STATE + "[ $state = + ] && echo ms=100 || echo ms=200", NUMBER),
    "image": (STATE + "cp ./$state.png out.png", {"image": "out.png"}),
    "manual": (None, {}),
}

# The ends (no good end: look back), then the status and the commits that it names.
LINES = {
    "first commit": ("+---", 0, 3, "found", [1]),
    "last commit": ("++++-", 0, 4, "found", [4]),
    "beside untestable commits": ("+??++--?-", 0, 8, "found", [5]),
    "behind untestable commits": ("++??---", 0, 6, "range", [2, 3, 4]),
    "no good end": ("++++------", None, 9, "found", [4]),
    "no good end, and an older fault": ("--+++--", None, 6, "found", [5]),
    "no good end, and an untestable past": ("?????+-----", None, 10, "found", [6]),
    "swapped ends": ("--++", 3, 0, "good_fails", []),
}

# What a branch holds, what main gains meanwhile, the place of the culprit in the branch (none: the merge).
MERGES = {
    "culprit in a branch": ("+--", "", 1),
    "culprit first in a branch": ("--", "", 0),
    "mended draft": ("+---+-", "", 5),
    "long branch": ("+++-----------", "", 3),
    "untestable branch": ("?-", "", None),
    "untestable head": ("+-?", "", 1),
    "only together": ("L", "R", None),
}


def files(state, name):
    """Each commit also adds a file, so that no two hold the same tree."""
    own = {"L": {"left": ""}, "R": {"right": ""}}.get(state) or {"state": f"{state}\n"}
    return {**own, f"notes/{name}": "", "+.png": png("white"), "-.png": png("black")}


def person(question):
    together = (question.tree / "left").exists() and (question.tree / "right").exists()
    state = "-" if together else (question.tree / "state").read_text().strip()
    return {"+": Outcome.PASS, "-": Outcome.FAIL, "?": Outcome.SKIP}[state]


@pytest.fixture(params=MODES)
def search(request, history, tmp_path, monkeypatch):
    command, own = MODES[request.param]
    (tmp_path / "luck").write_text("1\n")
    monkeypatch.setenv("LUCK", str(tmp_path / "luck"))
    (tmp_path / "right.png").write_bytes(png("white"))

    def run(checkpoints=False, **options):
        if "image" in own and not options.get("good"):
            options["baseline"] = str(tmp_path / "right.png")
        check = CommandCheck((command,) if command else ())
        asked, finish = (
            Request(history.path, check, Options(no_explain=True, confirm=1, **own, **options)),
            None,
        )
        if checkpoints:
            line = checkpoint_search(asked)
            asked, finish = line.request, line.finish
        return hunt(asked, finish=finish, ask=None if command else person)

    return run


def named(result):
    return [result.culprit.sha] if result.culprit else list(result.candidates)


@pytest.mark.parametrize("name", LINES)
def test_a_line_of_commits(history, search, name):
    states, good, bad, status, culprits = LINES[name]
    shas = [history.commit(files(state, number)) for number, state in enumerate(states)]
    result = search(good=None if good is None else shas[good], bad=shas[bad])
    assert (result.status, named(result)) == (status, [shas[at] for at in culprits]), result.summary


@pytest.mark.parametrize("name", ["first commit", "behind untestable commits"])
def test_a_line_of_checkpoints(history, search, name):
    states, _, _, status, culprits = LINES[name]
    shas = [checkpoint(history, files(state, number)).sha for number, state in enumerate(states)]
    result = search(checkpoints=True)
    assert (result.status, named(result)) == (status, [shas[at] for at in culprits]), result.summary


@pytest.mark.parametrize("name", MERGES)
def test_a_merge(history, search, name):
    branch, on_main, at = MERGES[name]
    good = history.commit(files("+", "good"))
    history.git("checkout", "-qb", "topic")
    inside = [good, *(history.commit(files(state, number)) for number, state in enumerate(branch))]
    history.git("checkout", "-q", "main")
    before = history.commit(files(on_main or "+", "main"))
    history.git("merge", "--no-commit", "--no-ff", "topic")
    merge = history.commit({"state": "+\n" if on_main else "-\n"})
    history.commit()
    result = search(good=good)
    expected = (merge, before, None) if at is None else (inside[at + 1], inside[at], merge)
    assert (*named(result), result.parent.sha, result.merge) == expected
    assert any("no single one" in note for note in result.notes) == (at is None and not on_main)
    assert ("only together" in " ".join((result.summary, *result.notes))) == bool(on_main)


def test_a_branch_that_brings_back_what_main_has_mended(history, search):
    good = history.commit(files("+", "good"))
    history.git("branch", "topic")
    broken = history.commit({"left": "", "right": ""})
    history.commit({"right": None})
    history.git("checkout", "-q", "topic")
    history.merge(broken)
    history.git("checkout", "-q", "main")
    history.git("merge", "--no-commit", "--no-ff", "topic")
    merge = history.commit({"right": ""})
    assert named(search(good=good)) == [merge]


def test_a_search_that_is_stopped_inside_a_merge_names_nobody(history, search):
    good = history.commit(files("+", "good"))
    history.git("checkout", "-qb", "topic")
    culprit, *_ = [history.commit(files("-", number)) for number in range(3)]
    history.git("checkout", "-q", "main")
    history.merge("topic")
    result = search(good=good, max_runs=2)
    while result.status == "incomplete":
        assert culprit in result.candidates
        result = search(good=good, max_runs=7, resume=True)
    assert named(result) == [culprit]


@pytest.mark.parametrize(("states", "status"), [("++-", "found"), ("+--", "good_fails")])
def test_a_good_end_on_another_branch(history, search, states, status):
    shas = [history.commit(files(state, number)) for number, state in enumerate(states)]
    history.git("checkout", "-qb", "release", shas[1])
    result = search(good=history.commit(files("+", "release")), bad=shas[2])
    assert (result.status, named(result)) == (status, shas[2:] if status == "found" else [])


def test_a_stopped_search_resumes_and_repeats_no_run(history, search):
    shas = [history.commit(files(state, number)) for number, state in enumerate("++++++------")]
    stopped = search(good=shas[0], max_runs=2)
    assert (stopped.status, shas[6] in stopped.candidates) == ("incomplete", True)
    resumed = search(good=shas[0], resume=True)
    assert named(resumed) == [shas[6]]
    assert {step.log for step in stopped.steps} <= {step.log for step in resumed.steps}
