"""Renders Markdown with GitHub's own parser, and makes text that tries to be more than text."""

import re
from html.parser import HTMLParser

import cmarkgfm
from cmarkgfm.cmark import Options
from hypothesis import strategies as st

FRAGMENTS = [
    *"`*_~|\\[]()<>&#@!$:-+=.1a \n\r\t\"'",
    *(
        "```",
        "~~~",
        "---",
        "    ",
        "1. ",
        "- [x] ",
        "[^1]",
        "[a](b)",
        "![a](b)",
        "[a]: b",
        "&#64;",
        "&commat;",
    ),
    *(
        "@everyone",
        "@org/team",
        "#12",
        "GH-12",
        "a/b#1",
        "https://a.example/b",
        "www.a.example",
        "a@b.example",
    ),
    *("mailto:a@b.example", ":tada:", "$x$", "<!-- firstbad", "<!--", "-->", "</details>", "<img src=x>"),
    *(
        "::error::",
        "\n::stop-commands::x",
        "##[error]",
        "\x1b[31m",
        "\x00",
        "\u202e",
        "\u2066",
        "\u2028",
        "\udcff",
    ),
]
HOSTILE = st.lists(st.sampled_from(FRAGMENTS) | st.characters(), max_size=10).map("".join)
# What GitHub turns into a mention, reference, link, emoji or formula in rendered text outside code.
LIVE = re.compile(r"@\w|#\d|(?i:gh-\d)|://|www\.|:[\w+-]+:|\$[^$\0]+\$")


def html(markdown):
    return cmarkgfm.github_flavored_markdown_to_html(
        markdown, Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES
    )


class Page(HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.markdown = markdown
        self.tags, self.links, self.comments, self.open, self.nodes = [], [], [], [], []
        self.text = self.prose = ""
        self.feed(html(markdown))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.open.append(tag)
        self.links += [value for name, value in attrs if name in ("href", "src")]

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_comment(self, data):
        self.comments.append(data)

    def handle_data(self, data):
        self.text += data.replace("\u2060", "")
        if not {"code", "a"}.intersection(self.open):
            self.prose += data
            self.nodes.append(data)

    def assert_inert(self, markers=0):
        assert not self.open
        assert not LIVE.search("\0".join(self.nodes))
        assert len(self.comments) == self.markdown.count("<!-- firstbad") == markers
        assert not re.search(r"(?m)^\s*::|##\[|[\x00\x1b\r\u202a-\u202e\u2066-\u2069]", self.markdown)
