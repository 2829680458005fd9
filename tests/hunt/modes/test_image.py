import io
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PAGE = """<!doctype html><link rel="stylesheet" href="style.css"><h3>Requests a second</h3>
<p>Drawn at <span id="clock"></span></p><script>clock.textContent = new Date().toISOString()</script>
<svg width="300" height="110"><path d="M5 100L80 30L160 70L290 10" fill="none" stroke="teal"/></svg>
<div class="legend"><i></i> p95</div>
"""
STYLE = "div { display: none; font-size: 11px } .%s { display: block } i { border-left: 8px solid teal }"


def png(*dots, size=(40, 30)):
    picture, buffer = Image.new("RGB", size, "white"), io.BytesIO()
    for left in dots:
        picture.paste("black", (left, 10, left + 3, 13))
    picture.save(buffer, "PNG")
    return buffer.getvalue()


def search(history, *flags):
    return history.bisect("--image", "out.png", "--no-explain", *flags, "--", "cp in.png out.png")


@pytest.mark.slow
@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_a_renamed_class_hides_the_legend_of_a_real_page(history):
    commits = history.line(
        3, {0: {"index.html": PAGE, "style.css": STYLE % "legend"}, 2: {"style.css": STYLE % "chart-legend"}}
    )
    quiet = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync"
    sandbox = "--no-sandbox" if hasattr(os, "geteuid") and os.geteuid() == 0 else ""
    shoot = (
        f"{CHROMIUM} --headless {quiet} --disable-component-update {sandbox} --user-data-dir=profile "
        '--window-size=500,420 --screenshot="$PWD/page.png" index.html'
    )
    result = history.bisect(
        "--image", "page.png", "--confirm", 1, "--no-explain", "--good", commits[0], shoot
    )
    assert (result["status"], result["culprit"]["sha"]) == ("found", commits[2])
    assert 20 < result["pictures"]["changed_pixels"] < 400
    assert any("was not judged" in note for note in result["notes"])


def test_the_report_shows_the_pictures_and_the_predicate_judges_them(history):
    commits = history.line(6, {0: {"in.png": png(5, 20)}, 4: {"in.png": png(5)}})
    result = search(history, "--good", commits[0])
    assert (result["culprit"]["sha"], result["pictures"]["changed_pixels"]) == (commits[4], 9)
    assert "changed the picture `out.png`" in result["summary"]
    with Image.open(result["pictures"]["before"]) as before, Image.open(result["pictures"]["after"]) as after:
        assert (before.getpixel((21, 11)), after.getpixel((21, 11))) == ((0, 0, 0), (255, 255, 255))
    assert (Path(result["predicate"]).parent / "report.html").read_text().count("data:image/png") == 3
    for number, code in ((3, 0), (4, 1)):
        history.git("checkout", "-q", commits[number])
        assert subprocess.run([result["predicate"]], cwd=history.path, check=False).returncode == code


def test_a_changed_size_differs_and_a_missing_picture_is_untestable(history):
    changes = {0: {"in.png": png(), "out.png": png()}, 2: {"in.png": None}, 3: {"in.png": png(size=(40, 31))}}
    commits = history.line(4, changes)
    result = search(history, "--good", commits[0])
    assert (result["status"], result["candidates"]) == ("range", commits[2:4])
    assert "40×31" in result["failure"]


def test_a_difference_that_was_undone_is_not_blamed(history):
    pictures = {0: png(5, 20), 1: png(20), 6: png(5, 20), 7: png(5), 8: png(5, 30)}
    commits = history.line(8, {number: {"in.png": data} for number, data in pictures.items()})
    result = search(history, "--confirm", 1, "--good", commits[0])
    assert result["culprit"]["sha"] == commits[7]
    history.git("checkout", "-q", commits[1])
    assert subprocess.run([result["predicate"]], cwd=history.path, check=False).returncode == 0


def test_a_baseline_needs_no_good_end(history, tmp_path):
    commits = history.line(5, {0: {"in.png": png(5)}, 3: {"in.png": png()}})
    (tmp_path / "right.png").write_bytes(png(5))
    result = search(history, "--baseline", tmp_path / "right.png")
    assert result["culprit"]["sha"] == commits[3]
    assert {step["outcome"] for step in result["steps"] if step["sha"] == commits[5]} == {"fail"}


def test_a_picture_that_is_never_the_same_is_flaky(history):
    commits = history.line(1, {})
    draw = "import os, PIL.Image; PIL.Image.frombytes('L', (30, 30), os.urandom(900)).save('out.png')"
    result = history.bisect("--image", "out.png", "--good", commits[0], "--", "python", "-c", draw)
    assert result["status"] == "flaky"


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ((), "Add `--good`"),
        (("--baseline", "absent.png"), "`absent.png` is not a file"),
        (("--baseline", "text"), "not a whole PNG"),
        (("--good", "HEAD~"), "command was not found"),
    ],
)
def test_wrong_use(history, flags, complaint):
    history.line(1, {0: {"text": "words"}})
    done = history.firstbad("run", "--image", "out.png", *flags, "--", "./typo")
    assert (done.returncode, complaint in " ".join(done.stderr.split())) == (2, True)


def test_without_pillow_it_says_what_to_install(history, tmp_path):
    history.line(1, {})
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['PIL'] = None")
    done = history.firstbad("run", "--image", "out.png", "--", "true", env={"PYTHONPATH": str(tmp_path)})
    assert (done.returncode, "needs Pillow" in done.stderr) == (2, True)
