import subprocess

import pytest

from firstbad.workflow.expressions.values import Untrusted
from firstbad.workflow.steps.shells import splice

HOSTILE = Untrusted(
    'it\'s "odd" $(touch pwned) `touch pwned` a[$(touch pwned)]; touch pwned\nEND\ntouch pwned'
)


def printed(template, folder):
    before, after = template.split("TEXT")
    script, carried = splice([before, HOSTILE, after], posix=True)
    done = subprocess.run(
        ["bash", "-c", script],
        cwd=folder,
        env={"PATH": "/usr/bin:/bin", **carried},
        capture_output=True,
        text=True,
    )
    assert list(folder.iterdir()) == []
    return done.stdout.removesuffix("\n")


@pytest.mark.parametrize(
    "template",
    [
        'printf %s "TEXT"',
        "printf %s 'TEXT'",
        "printf %s \"$(printf %s 'TEXT')\"",
        "# it's a comment\nprintf %s 'TEXT'",
        "cat >/dev/null <<END\nit's\nEND\nprintf %s 'TEXT'",
        "cat <<END\nTEXT\nEND",
    ],
)
def test_event_text_arrives_whole_and_is_not_run(template, tmp_path):
    assert printed(template, tmp_path) == HOSTILE


@pytest.mark.parametrize(
    "template",
    [
        "echo TEXT",
        "echo odd # TEXT",
        "cat <<'END'\nTEXT\nEND",
        'bash -c "echo TEXT"',
        "eval echo TEXT",
        'echo "echo TEXT" | sh',
        "sh <<END\necho TEXT\nEND",
        "echo odd; echo $((TEXT))",
    ],
)
def test_event_text_is_not_run_where_it_cannot_arrive_whole(template, tmp_path):
    assert "odd" in printed(template, tmp_path)


def test_other_languages_get_event_text_with_plain_characters_only():
    assert splice(["print('", Untrusted("a'); exit(1) #"), "')"], posix=False)[0] == "print('a____exit_1___')"


def test_the_authors_own_values_are_shell():
    assert splice(["", "make a && make b", ""], posix=True) == ("make a && make b", {})
