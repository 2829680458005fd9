"""`--out` may be a folder of the user's, so a search replaces only what a search wrote."""

import pytest
from PIL import Image, ImageColor

from firstbad.errors import FirstbadError
from tests.support.searching import breaking_line, culprit_of, png, search


def test_the_users_overlay_folder_survives(history):
    line = breaking_line(history, 4, 2)
    mine = {"overlay/notes.txt": "uncommitted\n", "result.json.new": "mine\n", "journal.new": "mine\n"}
    history.write({**mine, "t.sh": "grep -q ok state\n"})
    for _ in range(2):
        result = search(history, "sh t.sh", good=line[0], overlay=("t.sh",), out=str(history.path))
        assert culprit_of(result) == line[2]
    assert {name: (history.path / name).read_text() for name in mine} == mine


@pytest.mark.parametrize(
    "name", ["result.json", "report.md", "report.html", "predicate.sh", "journal.jsonl", "logs"]
)
def test_a_file_of_the_users_with_one_of_our_names_is_refused_before_any_run(history, tmp_path, name):
    line = breaking_line(history, 2, 2)
    history.write({name: "mine\n"})
    before = history.snapshot()
    with pytest.raises(FirstbadError, match=f"{name} is in the way"):
        search(history, f"touch {tmp_path}/ran", good=line[0], out=str(history.path))
    assert (history.snapshot(), (tmp_path / "ran").exists()) == (before, False)


def test_the_users_pictures_survive_and_ours_are_renewed(history, tmp_path):
    line = [history.commit({"in.png": png(colour)}) for colour in ("white", "black", "red")]
    out = tmp_path / "out"
    out.mkdir()
    (out / "before.png").write_bytes(png("blue"))
    for bad, colour in ((1, "black"), (2, "red")):
        options = {"good": line[bad - 1], "bad": line[bad], "image": "out.png", "out": str(out), "confirm": 1}
        pictures = search(history, "cp in.png out.png", **options).pictures
        assert pictures.before != str(out / "before.png")
        with Image.open(out / "after.png") as after:
            assert after.convert("RGB").getpixel((0, 0)) == ImageColor.getrgb(colour)
    assert (out / "before.png").read_bytes() == png("blue")
