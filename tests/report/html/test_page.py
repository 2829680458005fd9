from html.parser import HTMLParser

import pytest

from firstbad.model import Commit, Outcome, Phase, Status
from firstbad.report.html import render
from firstbad.result import (
    BlastItem,
    Bump,
    FurtherCulprit,
    Hunk,
    MetricChange,
    Pictures,
    Result,
    Samples,
    Step,
)


class Page(HTMLParser):
    def __init__(self, result):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(render(result).encode().decode())

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self.text += data


def saying(text):
    commit = Commit("a" * 40, text, text)
    series = (Samples("b" * 40, (1.0, 1.1)), Samples("a" * 40, (2.0, 2.1, 50.0)))
    metric = MetricChange(text, text, *series, 1.0, (0.9, 1.1), series)
    steps = (Step("a" * 40, Phase.SEARCH, Outcome.SKIP, 125, 1.0, text, text),)
    return Result(
        Status.FOUND,
        f"{text} `{text}`",
        next_steps=(text,),
        culprit=commit,
        steps=steps,
        tests=(text,),
        more=(FurtherCulprit(commit, commit, (text,), steps, metric),),
        blast_radius=(BlastItem(text, text, text),),
        hunks=(Hunk(text, 1, 2, text),),
        bumps=(Bump(text, text, text, text),),
        notes=(text,),
        failure=text,
        reproduce=text,
        metric=metric,
        pictures=Pictures(text, text, text, 1),
        diff=text,
    )


def test_users_text_stays_text():
    markup = '"><img src=x onerror=alert(1)></pre><script>'
    plain, hostile = Page(saying("plain")), Page(saying(markup + "\udcff"))
    assert hostile.tags == plain.tags
    assert [name for name, _ in hostile.attributes] == [name for name, _ in plain.attributes]
    assert markup in hostile.text


def test_the_chart_draws_every_sample_and_marks_the_culprit():
    page = Page(saying("plain"))
    assert page.tags.count("svg") == 2
    assert page.attributes.count(("class", "sample")) == 10
    assert page.attributes.count(("class", "culprit")) == 2


@pytest.mark.parametrize("status", Status)
def test_any_status_gives_a_page_that_loads_nothing(status):
    page = Page(Result(status, "A sentence."))
    assert "A sentence." in page.text
    assert not {"src", "href"} & {name for name, _ in page.attributes}


def test_only_png_files_are_taken_in(tmp_path):
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    (tmp_path / "private").write_text("words")
    pictures = Pictures(*(str(tmp_path / name) for name in ("a.png", "private", "absent")), 1)
    page = Page(Result(Status.FOUND, "", pictures=pictures))
    assert [value for name, value in page.attributes if name == "src"] == [
        "data:image/png;base64,iVBORw0KGgo="
    ]
