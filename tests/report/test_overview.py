"""The first screen, in the comment, the terminal and the HTML page alike."""

import re
from dataclasses import replace
from html import unescape

import pytest

from firstbad.model import Status
from firstbad.report import html, markdown, overview, terminal
from firstbad.report.messages.next_steps import next_steps
from firstbad.report.shortening import short_diff
from firstbad.result import BlastItem, Bump, Drift, Hunk, Revert
from tests.support.rendering import Page
from tests.support.results import CONTEXT, ENDS, EXAMPLES, FOUND, URL

KINDS = ("owner", "later_commit", "branch", "release", "caller", "test", "also_broken")
ITEMS = tuple(BlastItem(kind, f"{kind}{number}", "why") for number in range(20) for kind in KINDS)
BUMPS = tuple(Bump(f"package{number}", "1.0", "2.0", "uv.lock") for number in range(162))
LONG_DIFF = "\n".join(["@@ -1,60 +1,60 @@", *(f"{sign}line {n}" for sign in "-+" for n in range(60))])


def folded_away(text):
    return re.sub(r"(?s)(<details>.*?</summary>).*?</details>", r"\1", text)


def screens(result):
    page = folded_away(html.render(result)).partition("<body>")[2]
    comment = Page(folded_away(markdown.render(result, CONTEXT)).replace("<details>", "")).text
    return comment, terminal.render(result), unescape(re.sub("<[^>]*>", "", page))


@pytest.mark.parametrize("name", EXAMPLES)
def test_however_much_there_is_to_say_it_fits_one_screen(name):
    result = EXAMPLES[name]
    result = replace(
        result,
        failure="\n".join([*(f"line {n}" for n in range(8)), "KeyError: 'k'", "a", "b", "c"]),
        hunks=(Hunk("a.py", 1, 60, LONG_DIFF, proved=True),) * 13,
        blast_radius=ITEMS if result.culprit else (),
        bumps=BUMPS,
        notes=("A note.",) * 30,
        next_steps=("A step.",) * 4,
        suspects=result.suspects * 10,
        candidates=result.candidates * 10,
        more=result.more * 5,
    )
    comment = folded_away(markdown.render(result, replace(CONTEXT, lead="A lead.", explaining=True)))
    for text in (comment, terminal.render(result)):
        assert len(text.splitlines()) <= 50
        assert "KeyError: 'k'" in text
        assert "A step." in text
    assert comment.count("**Next:**") == 1
    assert comment.count("A step.") == (2 if name == "turn" else 1)
    assert comment.count("- [ ] ") <= 8


@pytest.mark.parametrize("name", ["range", "good_fails", "incomplete"])
def test_the_failing_step_is_named_where_no_test_is(name):
    assert all("the step Lint" in text for text in screens(replace(EXAMPLES[name], tests=(), step="Lint")))


def test_no_line_says_that_something_failed_which_did_not():
    swapped = replace(EXAMPLES["good_fails"], steps=ENDS)
    assert ["fails too" in markdown.title(it) for it in (EXAMPLES["good_fails"], swapped)] == [True, False]
    for text in screens(replace(EXAMPLES["bad_passes"], failure="")):
        assert ("Searched for" in text, "Failing" in text) == (True, False)


def test_the_checklist_has_eight_items_of_many_kinds_in_the_order_of_evidence():
    result = replace(FOUND, blast_radius=(BlastItem("branch", "stale", "why", checklist=False), *ITEMS))
    wanted = ["also_broken0", "also_broken1", *(f"{kind}0" for kind in KINDS[-2::-1])]
    assert [item.target for item in overview.checklist(result)] == wanted
    for text in screens(result):
        assert re.findall(r"(\w+): why", text) == wanted


def test_guilty_is_only_what_runs_showed():
    hunk = Hunk("a.py", 1, 1, "+x", evidence="the traceback passes through these lines")
    for result in (replace(FOUND, hunks=(hunk,) * 13), replace(FOUND, hunks=(), changes=(hunk,))):
        for text in screens(result):
            assert ("guilty" in text.lower(), "Changed" in text, hunk.evidence in text) == (False, True, True)
    assert all("Guilty change" in text for text in screens(FOUND))


def test_hunks_that_decide_only_as_a_whole_are_placed_but_not_called_guilty():
    block = tuple(Hunk("a.py", line, line + 5, "+x", decisive=True) for line in (30, 10, 50))
    for text in screens(replace(FOUND, hunks=(*block, Hunk("b.py", 1, 1, "+y")))):
        assert "one of 3 hunks in lines 10-55: it fails with them and passes without" in text
        assert "guilty" not in text.lower()


def test_a_proved_package_stands_for_its_lock_file_and_the_other_packages():
    bumps = (*BUMPS[:99], replace(BUMPS[99], proved=True), *BUMPS[100:])
    for text in screens(replace(FOUND, bumps=bumps, hunks=(Hunk("uv.lock", 1, 60, LONG_DIFF),))):
        assert re.findall(r"package\d+", text) == ["package99"]
        assert ("161 others" in text, "line 0" in text) == (True, False)


def test_one_line_of_a_grouped_bump_is_not_singled_out_without_proof():
    for text in screens(replace(FOUND, bumps=BUMPS, hunks=(), changes=(Hunk("uv.lock", 1, 1, "+line"),))):
        assert ("and 159 more" in text, "+line" in text) == (True, False)


def test_drift_is_blamed_only_when_proved():
    moved = (
        Drift("package", "Werkzeug", "2.3.8", "3.0.0", True),
        Drift("toolchain", "python", "3.11", "3.12"),
    )
    result = replace(EXAMPLES["drift"], drift=moved)
    assert "passed" not in folded_away(markdown.render(replace(result, drift=moved[1:])))
    assert "Werkzeug 3.0.0" in markdown.title(result)
    assert all("Werkzeug: passes with 2.3.8, fails with 3.0.0" in text for text in screens(result))
    for text in screens(replace(result, drift=moved[1:])):
        assert ("python 3.11 → 3.12" in text, "Guilty" in text, "Broken by" in text) == (True, False, False)


@pytest.mark.parametrize("name", ["found", "range", "incomplete", "odds"])
def test_a_fix_blames_nobody(name):
    result = replace(EXAMPLES[name], direction="fix")
    for text in (*screens(result), markdown.title(result)):
        assert not re.search(r"(?i)culprit|guilty|revert|first bad|suspect|blast", text)
    assert result.status is not Status.FOUND or markdown.title(result).startswith("First fixed commit")


def test_the_comment_links_the_artifact():
    artifact = f"{URL}/actions/runs/2/artifacts/7"
    assert artifact in Page(markdown.render(FOUND, replace(CONTEXT, artifact_url=artifact))).links


def test_a_short_diff_keeps_both_sides():
    assert short_diff(LONG_DIFF, 4) == "-line 0\n+line 0\n+line 1\n… 117 more changed lines"
    named = short_diff(LONG_DIFF.replace("-line 41", "-PY2 = 0"), 4, "module has no attribute 'PY2'")
    assert named.startswith("-PY2 = 0\n+line 0\n")
    assert short_diff("@@ -1,4 +1,4 @@\n a\n b\n-c\n+d\n e", 2) == "-c\n+d"


def test_a_conflicting_revert_is_told_once():
    result = replace(FOUND, revert=Revert(False, None))
    steps = next_steps(result, "git revert", ["a.py"], False, (), ())
    for told in (result, replace(result, next_steps=tuple(steps))):
        assert [text.count("conflicts") for text in screens(told)] == [1, 1, 1]


def test_the_hunks_that_a_guilty_one_was_run_with_are_placed():
    hunks = (Hunk("a.py", 9, 9, "+x", proved=True), Hunk("b.py", 1, 5, "+y"))
    assert all(
        "run with 1 more hunk: b.py:1-5" in text.replace("\u2060", "")
        for text in screens(replace(FOUND, hunks=hunks))
    )
