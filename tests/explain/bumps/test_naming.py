"""From a commit that moves many pins to the one at fault. The checks read the pins, so nothing is installed."""

import math

import pytest

from firstbad.report import overview
from tests.support.searching import search

PINS = "requirements.txt"
OLD_PAD = f"grep -qx pad==1 {PINS}"
REFUSE = "{ echo 'ERROR: Cannot install pad and core because of a conflict'; exit 1; }"


def pins(version, *names):
    return "".join(f"{name}=={version}\n" for name in names)


def explained(history, before, after, command=OLD_PAD, **options):
    good = history.commit(before if isinstance(before, dict) else {PINS: before})
    history.commit(after if isinstance(after, dict) else {PINS: after})
    result = search(history, command, **{"good": good, "confirm": 1, "no_explain": False, **options})
    assert result.status == "found", result.summary
    return result


def bumped(history, names, command=OLD_PAD, **options):
    return explained(history, pins(1, *names), pins(2, *names), command, **options)


def proved(result):
    return [bump.package for bump in result.bumps if bump.proved]


def explain_runs(result):
    return [step for step in result.steps if step.phase == "explain"]


def test_one_of_many_is_proved_and_comes_first(history):
    names = [*(f"a{number}" for number in range(20)), "pad", *(f"z{number}" for number in range(11))]
    result = bumped(history, names, confirm=2)
    assert [bump.proved for bump in result.bumps] == [True] + [False] * 31
    assert result.summary.endswith(
        "The package at fault is `pad` 2 (was 1): with only that moved back, it passed 2 fresh runs."
    )
    assert result.next_steps[0].startswith("Pin `pad` to `1`, then adapt to `2`")
    assert [(hunk.path, hunk.start, hunk.end) for hunk in result.hunks] == [(PINS, 21, 21)]
    assert len(explain_runs(result)) <= math.log2(32) + 6


def test_a_lone_bump_needs_no_more_runs(history):
    result = bumped(history, ["pad"])
    assert (proved(result), len(explain_runs(result))) == (["pad"], 1)  # The revert check.


def test_two_that_break_only_together(history):
    result = bumped(history, ["a", "pad", "z"], f"{OLD_PAD} || grep -qx a==1 {PINS}")
    assert proved(result) == ["a", "pad"]
    assert "break it only together" in result.summary
    assert result.next_steps[0].startswith("Pin `a` to `1` (or pin `pad` to `1`)")


def test_two_that_each_break_it(history):
    result = bumped(history, ["a", "pad", "z"], f"{OLD_PAD} && grep -qx z==1 {PINS}")
    assert proved(result) == ["pad", "z"]
    assert "each break it" in result.summary


def test_pins_that_do_not_resolve_apart_are_listed_and_not_proved(history):
    same = f'[ "$(sed -n s/^pad==//p {PINS})" = "$(sed -n s/^core==//p {PINS})" ] || {REFUSE}'
    result = bumped(history, ["a", "core", "pad"], f"{same}; {OLD_PAD}")
    assert [(bump.package, bump.proved) for bump in result.bumps] == [
        ("core", False),
        ("pad", False),
        ("a", False),
    ]
    assert "could not be moved apart" in result.summary
    assert result.next_steps[0].startswith("Pin `core` to `1` and pin `pad` to `1`")


def test_a_removed_package_and_an_added_one(history):
    check = f"{OLD_PAD} && ! grep -q plugin {PINS}"
    result = explained(history, pins(1, "a", "pad"), pins(2, "a", "plugin"), check)
    assert proved(result) == ["pad", "plugin"]
    assert result.next_steps[0].startswith("Add `pad` 1 again and remove `plugin`")


def test_where_no_package_cures_it_the_hunks_are_searched(history):
    before, after = ({PINS: pins(n, "a", "pad"), "code": text} for n, text in ((1, "ok\n"), (2, "bug\n")))
    result = explained(history, before, after, "grep -q ok code")
    assert (proved(result), [hunk.path for hunk in result.hunks]) == ([], ["code"])
    assert any(note.startswith("No package is at fault") for note in result.notes)


def test_code_that_needs_one_new_package_does_not_hide_another(history):
    before, after = ({PINS: pins(n, "a", "pad", "z"), "needs": pins(n, "a")} for n in (1, 2))
    result = explained(history, before, after, f"grep -qxf needs {PINS} && {OLD_PAD}")
    assert proved(result) == ["pad"]


def test_an_install_that_overrides_the_pin_proves_nothing(history):
    result = bumped(
        history, ["a", "pad"], setup=f"! grep -q a==2 {PINS} || printf 'a==2\\npad==2\\n' >{PINS}"
    )
    assert "a" not in proved(result)
    assert any("which is not what was asked for" in step.reason for step in explain_runs(result))


def test_a_pass_on_the_very_release_proves_nothing(history):
    folder = ".venv/lib/python3.11/site-packages/pad-2.dist-info"
    setup = f"mkdir -p {folder} && printf 'Name: Pad\\nVersion: 2\\n' >{folder}/METADATA"
    result = bumped(history, ["a", "pad"], setup=setup)
    assert proved(result) == []
    assert any("`pad` 2 was installed all the same" in note for note in result.notes)


def test_a_stopped_search_names_nothing_and_resumes(history):
    result = bumped(history, ["a", "b", "pad", "z"], max_runs=7)
    assert (proved(result), len(result.bumps)) == ([], 4)
    resumed = search(history, OLD_PAD, good=result.good.sha, confirm=1, no_explain=False, resume=True)
    assert proved(resumed) == ["pad"]
    assert resumed.steps[: len(result.steps)] == result.steps


@pytest.mark.parametrize(
    ("read", "said"),
    [
        ("requirements-dev.lock", "`2` in `requirements-dev.lock`"),
        ("*-dev.lock", "`2, 3` in `requirements-dev.lock`, `requirements-docs.lock`"),
    ],
)
def test_the_file_is_the_one_that_the_check_reads_or_else_all(history, read, said):
    before, after = (
        {"requirements-dev.lock": pins(dev, "pad"), "requirements-docs.lock": pins(docs, "pad")}
        for dev, docs in ((1, 1), (2, 3))
    )
    result = explained(history, before, after, "grep -qx pad==1 installed", setup=f"cp {read} installed")
    assert overview.packages(result, 3) == [("Guilty package", f"`pad` `1` → {said}")]
