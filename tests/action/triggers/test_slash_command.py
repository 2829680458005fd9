import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firstbad.action.triggers.slash_command import Command, RunLink, find_command, read_command
from firstbad.errors import FirstbadError

URL = "https://github.example/o/r/actions/runs/12"


def read(body):
    arguments = find_command(body)
    return None if arguments is None else read_command(arguments)


@pytest.mark.parametrize(
    ("body", "command"),
    [
        ("/bisect", Command()),
        ("\ufeff\r\n     /BISECT  \r\nplease, good=x", Command()),
        ("It broke.\n\n/bisect FLAKY", Command(flaky=True)),
        ("> /bisect bad=a\n\n```\n/bisect bad=b\n```\n/bisect bad=c", Command(bad="c")),
        ("/bisect\u00a0Good = v1.2\tbad=`Main~2`", Command(good="v1.2", bad="Main~2")),
        ("/bisect job=“test (3.12, linux)”", Command(job="test (3.12, linux)")),
        ("/bisect job=test (3.12, linux) flaky", Command(job="test (3.12, linux)", flaky=True)),
        ("/bisect test='t.py::a[x y]' test=b[k=1]", Command(tests=("t.py::a[x y]", "b[k=1]"))),
        ("/bisect Accept", Command(accept=True)),
        (
            f"/bisect <{URL}/attempts/2>",
            Command(link=RunLink("https://github.example", "o/r", 12, attempt=2)),
        ),
        (
            f"/bisect {URL}/job/3?pr=1#step:4:5",
            Command(link=RunLink("https://github.example", "o/r", 12, job=3)),
        ),
    ],
)
def test_commands_as_people_type_them(body, command):
    assert read(body) == command


@pytest.mark.parametrize(
    "body",
    [
        "",
        "try /bisect",
        "/bisected",
        "`/bisect`",
        "> /bisect",
        "> she wrote\n/bisect",
        "```sh\n/bisect\n```",
        "````\n```\n/bisect\n````",
        "~~~\n```\n/bisect",
        "- ```\n  /bisect\n  ```",
        "Like so:\n\n    /bisect",
        "<!--\n/bisect\n-->",
        "<!-- a --> <!--\n/bisect\n-->",
        "<pre>\n/bisect\n</pre>",
    ],
)
def test_quoted_fenced_and_hidden_text_is_no_command(body):
    assert read(body) is None


@pytest.mark.parametrize(
    "arguments",
    [
        "good=-x",
        "good=",
        "good=a..b",
        "good=a;id",
        "bad=$(id)",
        "bad=HEAD@{1}",
        "bad=:/text",
        "good=a good=b",
        "test=--rootdir=/",
        "test=@file",
        "test='a\x00b'",
        "command=ls",
        "-- make test",
        "accept flaky",
        f"{URL} bad=main",
        "test=" + "x" * 3000,
    ],
)
def test_options_shell_text_and_nonsense_are_refused(arguments):
    with pytest.raises(FirstbadError):
        read_command(arguments)


PIECES = [
    "/bisect ",
    "good=",
    "bad=",
    "job=",
    "test=",
    "flaky",
    URL,
    "```",
    "> ",
    "<!--",
    "-->",
    *"\"'`“” \r\n\t-=@$;.~^a1()",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=14).map("".join)


@settings(max_examples=400)
@given(TEXTS)
def test_any_text_gives_a_usage_error_or_harmless_values(text):
    with contextlib.suppress(FirstbadError):
        command = read(f"/bisect {text}")
        for value in filter(None, (command.good, command.bad, command.job, *command.tests)):
            assert value.isprintable()
            assert not value.startswith(("-", "@"))
        assert not set(command.good + command.bad) & set(" ;$`'\"(){}:|&<>\\")


@given(TEXTS)
def test_nothing_in_a_quotation_or_a_fence_is_a_command(text):
    lines = f"/bisect {text}".replace("\r", "\n").split("\n")
    fence = "`" * (text.count("`") + 3)

    assert find_command("\n".join(f"> {line}" for line in lines)) is None
    assert find_command("\n".join([fence, *lines, fence])) is None
