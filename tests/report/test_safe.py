import base64

import pytest
from hypothesis import given, settings

from firstbad.report import safe
from firstbad.report.markdown.layout import table
from tests.support.rendering import HOSTILE, Page


@pytest.mark.parametrize("frame", ["{}", "### {}", "- {}", "before {} after"])
@settings(max_examples=200)
@given(words=HOSTILE)
def test_text_shows_its_words_and_does_nothing(frame, words):
    page = Page(frame.format(safe.text(words)))
    assert set(page.tags) <= {"p", "h3", "ul", "li", "span"}
    assert page.tags.count("ul") + page.tags.count("h3") <= (frame[0] in "#-")
    assert page.text.split() == frame.lstrip("#- ").format(safe.one_line(words)).split()
    page.assert_inert()


@settings(max_examples=300)
@given(HOSTILE)
def test_a_sentence_has_code_and_nothing_else(words):
    page = Page(safe.sentence(words))
    assert set(page.tags) <= {"p", "code", "span"}
    page.assert_inert()


@settings(max_examples=200)
@given(HOSTILE)
def test_code_and_blocks_cannot_be_left(words):
    span = Page(f"{safe.code(words)} end")
    assert (span.tags, span.prose.split()) == (["p", "code"], ["end"])
    assert span.text.split() == [*safe.one_line(words).split(), "end"]
    block = Page(f"{safe.block(words)}\n\nend")
    assert (block.tags, block.prose.split()) == (["pre", "code", "p"], ["end"])
    block.assert_inert()


@settings(max_examples=200)
@given(HOSTILE)
def test_a_table_keeps_its_cells(words):
    page = Page(
        table("abcd", [[safe.text(f"x{words}"), safe.code(words), safe.sentence(f"x{words}"), "last"]])
    )
    assert page.tags.count("td") == 4
    assert page.text.split()[-1] == "last"
    page.assert_inert()


def test_ordinary_text_is_left_readable():
    assert safe.text("Fix test_total (again), 2.5x faster") == "Fix test_total (again), 2.5x faster"
    assert safe.sentence("Run `a | b` now.") == "Run `a | b` now."


def test_the_log_gets_no_workflow_command():
    logged = safe.log_text("ok\r::add-mask::x\n \x1b[0m::error::y\nsaid ##[error]z tests/a.py::test")
    assert logged == "ok\n: :add-mask::x\n : :error::y\nsaid ## [error]z tests/a.py::test"


def test_a_long_block_keeps_head_and_tail():
    lines = safe.block("\n".join(map(str, range(100))), lines=4).split("\n")
    assert lines == ["```", "0", "1", "… 96 lines left out …", "98", "99", "```"]


@pytest.mark.parametrize(
    "token",
    [
        "ghs_" + "a1" * 18,
        "github_pat_" + "A1_" * 20,
        "AKIA" + "Z" * 16,
        "npm_" + "b" * 36,
        "eyJhbGciOiJI.eyJzdWIiOiIx.c2lnbmF0dXJl",
        "-----BEGIN RSA " + "PRIVATE KEY-----\nMIIE\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_token_shapes_are_hidden(token):
    assert safe.redact(f"got {token} here") == "got *** here"


def test_a_key_with_no_end_does_not_swallow_the_rest():
    start = "-----BEGIN " + "PRIVATE KEY-----"
    assert safe.redact(f"{start}\n{'A' * 64}\nFAILED a.py::test") == "***\nFAILED a.py::test"


def test_a_common_setting_is_no_secret():
    assert safe.redact("tests/test_a.py: True", ["test", "True"]) == "tests/test_a.py: True"


def test_credentials_in_urls_and_headers_are_hidden():
    assert safe.redact("postgres://app:hunter2@db:5432/x") == "postgres://app:***@db:5432/x"
    assert safe.redact("Authorization: Bearer abc.def") == "Authorization: Bearer ***"
    assert safe.redact("http://localhost:8000/a@b") == "http://localhost:8000/a@b"


@pytest.mark.parametrize("prefix", ["", "a", "ab"])
def test_a_secret_is_hidden_in_its_usual_spellings(prefix):
    secret = "correct horse/battery"
    encoded = base64.b64encode(f"{prefix}{secret}!".encode()).decode()
    assert safe.redact(f"{secret} correct%20horse%2Fbattery", [secret]) == "*** ***"
    assert len(safe.redact(encoded, [secret])) <= 12


def test_each_line_of_a_secret_is_hidden_but_not_a_tiny_value():
    assert safe.redact("second line, 1 of 1", ["first line\r\nsecond line", "1", ""]) == "***, 1 of 1"
