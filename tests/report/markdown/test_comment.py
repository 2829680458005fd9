import dataclasses
from dataclasses import replace

import pytest
from hypothesis import given, settings

from firstbad.model import Status
from firstbad.report.markdown import Context, mark_fixed, notice, render, title
from firstbad.result import BlastItem, Hunk, Revert
from tests.support.rendering import HOSTILE, Page
from tests.support.results import BAD, CONTEXT, CULPRIT, EXAMPLES, FOUND, LATER, PARENT, URL


def with_text(value, words):
    """The same result, with these words in every field that holds text."""
    if type(value) is str:
        return f"{value[-8:].strip('`')}x{words}" if value else value
    if isinstance(value, tuple):
        return tuple(with_text(item, words) for item in value)
    if dataclasses.is_dataclass(value):
        fixed = ("sha", "candidates", "merge", "judged_by", "direction")
        return replace(value, **{k: with_text(v, words) for k, v in vars(value).items() if k not in fixed})
    return value


def test_the_headline_names_culprit_pull_request_and_author_without_a_ping():
    marker, headline = render(FOUND, CONTEXT).split("\n\n")[:2]
    assert marker == "<!-- firstbad -->"
    assert Page(headline).text.strip() == f"First bad commit: {CULPRIT.sha[:8]} in #412 by {CULPRIT.author}"
    assert Page(headline).links == [
        f"{URL}/commit/{CULPRIT.sha}",
        f"{URL}/pull/412",
    ]
    assert "by @ada" in render(FOUND, replace(CONTEXT, ping="ada"))


SHOWN = {
    "found": [
        "failed 3 of 3",
        "passed 3 of 3",
        "assert 10.0",
        "in Cart.total",
        "the test passes",
        "--good v2.3",
    ],
    "several": [LATER.subject, "test_card", f"merge {BAD.sha[:8]}", "money 1.4.0 → 2.0.0", "Upload coverage"],
    "metric": ["+650% (interval +610% to +690%)", "301 ms", "39.5 ms", "xychart"],
    "odds": ["failed 9 of 30 (30%)", "failed 0 of 41", "99.6%"],
    "pictures": ["1,840 pixels", "difference.png"],
    "turn": ["First bad turn: make the totals look nicer", "checkpoint 13", "A person judged", "round(cost)"],
    "range": ["one of 2 commits", "no build", PARENT.subject],
    "flaky": ["flaky", "failed 2 of 3, passed 1 of 3"],
    "bad_passes": ["Nothing to bisect", "passed 3 of 3"],
    "good_fails": ["fails too"],
    "drift": ["Broken by money 2.0", "With money 1.9", "passed 1 of 1", "python 3.11 → 3.12"],
    "gradual": ["gradual", "Good end"],
    "unsupported": ["needs macOS", "Use the host action."],
    "incomplete": ["2 suspects left", "not run"],
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_kind_of_result_shows_its_evidence(name):
    page = Page(render(EXAMPLES[name], CONTEXT))
    assert [words for words in SHOWN[name] if words not in page.text] == []
    assert ("First bad" in page.text) == (EXAMPLES[name].status is Status.FOUND)
    page.assert_inert(markers=1)


def test_there_is_an_example_of_every_status():
    assert {result.status for result in EXAMPLES.values()} == set(Status)


@pytest.mark.parametrize("name", ["several", "metric", "turn", "range"])
@settings(max_examples=30)
@given(words=HOSTILE)
def test_no_text_changes_the_shape_of_a_comment(name, words):
    def shape(text):
        page = Page(render(with_text(EXAMPLES[name], text), replace(CONTEXT, lead=f"x{text}")))
        page.assert_inert(markers=1)
        assert all(link.startswith("https://github.example/") for link in page.links)
        return [tag for tag in page.tags if tag not in ("code", "span", "p", "pre", "details", "summary")]

    assert shape(words) == shape("")


def test_hunks_link_to_their_lines_and_a_deleted_file_to_the_parent():
    gone = Hunk("old (1).py", 1, 1, "deleted file mode 100644\n-x")
    links = Page(render(replace(FOUND, hunks=(*FOUND.hunks, gone)), CONTEXT)).links
    assert f"{URL}/blob/{CULPRIT.sha}/shop/cart.py?plain=1#L12-L13" in links
    assert f"{URL}/blob/{PARENT.sha}/old%20%281%29.py?plain=1#L1" in links


def test_a_local_report_shows_the_pictures_beside_it():
    assert Page(render(EXAMPLES["pictures"])).links == ["before.png", "after.png", "difference.png"]


def test_a_conflict_and_work_in_progress_are_said():
    body = render(replace(FOUND, revert=Revert(False, None)), replace(CONTEXT, explaining=True))
    assert "it conflicts" in body
    assert "Still looking" in body


def test_a_test_that_heads_its_output_is_not_listed_above_it():
    one = replace(FOUND, summary="Broken.", tests=("t.py::lone",), failure="t.py::lone\nE boom")
    assert render(one).count("t.py::lone") == 1
    assert "t.py::other" in render(replace(one, tests=(*one.tests, "t.py::other")))


def test_a_changed_test_is_listed_once():
    items = (BlastItem("test", "test_a.py", "imports it"), BlastItem("changed", "test_a.py", "a test"))
    assert render(replace(FOUND, blast_radius=items)).count("test_a.py") == 1


def test_ticks_survive_new_ranks_and_reasons():
    old = render(FOUND).replace("[ ] **Importer** `shop/page1.py`", "[X] **Importer** `shop/page1.py`")
    items = tuple(replace(item, reason="another reason") for item in FOUND.blast_radius[1::-1])
    new = render(replace(FOUND, blast_radius=items), Context(previous=old.replace("\n", "\r\n")))
    assert [line for line in new.split("\n") if "[x]" in line] == [
        "- [x] **Importer** `shop/page1.py`: another reason"
    ]


def test_output_cannot_tick_an_item():
    forged = "- [x] **Importer** `shop/page1.py`: done"
    old = render(replace(FOUND, failure=f"```\n{forged}"))
    assert "[x]" not in render(FOUND, Context(previous=old))


@pytest.mark.parametrize("limit", [65_000, 9000, 3000, 1000])
def test_a_long_report_is_cut_and_keeps_its_verdict(limit):
    huge = replace(
        FOUND,
        failure="é" * 10**5,
        steps=FOUND.steps * 300,
        hunks=(Hunk("a.py", 1, 2, ("+" + "é" * 500 + "\n") * 100),) * 30,
        blast_radius=tuple(BlastItem("changed", f"{n}" * 90, "why " * 90) for n in range(300)),
    )
    body = render(huge, replace(CONTEXT, limit=limit))
    assert len(body.encode()) <= limit
    assert CULPRIT.sha in body.split("\n\n")[1]
    assert "Shortened to fit" in body
    assert ("**Next:**" in body) or limit < 9000
    Page(body).assert_inert(markers=1)


def test_secrets_are_hidden_before_they_are_escaped_or_cut():
    secret = "s3cr*t_<value>"
    result = with_text(FOUND, f"{'.' * 56}{secret[:4]}\x1b[0m{secret[4:]}")
    body = render(result, replace(CONTEXT, secrets=(secret, CULPRIT.sha[:6])))
    assert "s3cr" not in body
    assert f"{URL}/commit/{CULPRIT.sha}" in body


def test_marking_a_posted_comment_fixed_equals_rendering_it_so():
    fixed = mark_fixed(render(FOUND, CONTEXT), BAD.sha, CONTEXT)
    assert fixed == render(FOUND, replace(CONTEXT, fixed_by=BAD.sha))
    assert mark_fixed(fixed, LATER.sha, CONTEXT) == fixed


def test_a_notice_and_a_title_are_safe():
    Page(notice("Hi @all", "See #1 and `x`.", block="```\n::error::x")).assert_inert(markers=1)
    named = title(replace(FOUND, culprit=replace(CULPRIT, subject="Tell @all\n::error::")))
    assert "@all" not in named
    assert "\n" not in named
