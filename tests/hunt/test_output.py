"""`--out` may be a folder of the user's, so a search replaces only what a search wrote."""

from tests.support.searching import breaking_line, culprit_of, search


def test_the_users_overlay_folder_survives(history):
    line = breaking_line(history, 4, 2)
    mine = {"overlay/notes.txt": "uncommitted\n", "result.json.new": "mine\n", "journal.new": "mine\n"}
    history.write({**mine, "t.sh": "grep -q ok state\n"})
    for _ in range(2):
        result = search(history, "sh t.sh", good=line[0], overlay=("t.sh",), out=str(history.path))
        assert culprit_of(result) == line[2]
    assert {name: (history.path / name).read_text() for name in mine} == mine
