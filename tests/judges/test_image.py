import functools
import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageDraw

from firstbad.judges import image
from firstbad.judges.image import Baseline, decode
from firstbad.report.reasons.readings import Unreadable


@functools.cache
def chart(shift=0, legend=True, dot=True, grid=True, clock="", bar="steelblue", height=600):
    """Drawn four times as large, so that a `shift` of 1 moves every edge by a quarter of a pixel."""
    picture = Image.new("RGB", (1600, 4 * height), "white")
    draw = ImageDraw.Draw(picture)
    draw.line([(100 + shift, 900), (700 + shift, 200 + shift), (1500, 700 + shift)], "black", 5)
    draw.rectangle((200 + shift, 600, 400 + shift, 1000), bar)
    draw.text((100 + shift, 1040 + shift), "Requests a second", "black", font_size=52)
    draw.text((900, 40), clock, "black", font_size=52)
    if grid:
        draw.rectangle((0, 1200 + shift, 1600, 1203 + shift), "#ddd")
    if legend:
        draw.text((1200 + shift, 1040), "p95", "#666", font_size=44)
    if dot:
        draw.rectangle((1400, 1020, 1411, 1031), "tomato")
    return np.asarray(picture.reduce(4))


def saved(picture, kind="PNG"):
    buffer = io.BytesIO()
    picture.save(buffer, kind)
    return buffer.getvalue()


@pytest.mark.parametrize("shift", [0, 1, 2, 3])
def test_anti_aliasing_is_no_difference(shift):
    assert Baseline(chart()).compare(chart(shift)).pixels == 0


@pytest.mark.parametrize("change", [{"legend": False}, {"dot": False}, {"grid": False}, {"bar": "#46a0b4"}])
def test_a_small_change_shows_through_anti_aliasing(change):
    assert Baseline(chart()).compare(chart(2, **change)).pixels
    assert Baseline(chart(**change)).compare(chart(2)).pixels


def test_the_difference_is_where_the_element_was():
    difference = Baseline(chart()).compare(chart(dot=False))
    assert (difference.box, difference.pixels) == ((350, 255, 352, 257), 9)
    assert tuple(image.highlight(chart(), difference)[256, 351]) == (207, 34, 46)


def test_a_changed_size_differs():
    assert Baseline(chart()).compare(chart(height=601)).pixels == 400


def test_a_clock_is_let_off_along_its_whole_line_and_nothing_else_is():
    twins = chart(clock="2026-03-01 09:59:58"), chart(clock="2026-03-01 09:59:59")
    baseline, later = Baseline(twins[0], twins), "2027-11-28 10:00:13"
    assert Baseline(twins[0]).compare(chart(clock=later)).pixels
    assert baseline.compare(chart(clock=later)).pixels == 0
    assert baseline.compare(chart(clock=later, dot=False)).pixels == 9
    assert 0 < baseline.ignored < 0.03


@pytest.mark.parametrize("change", [{"legend": False}, {"dot": False}, {"grid": False}])
def test_two_runs_that_differ_in_anti_aliasing_hide_nothing(change):
    baseline = Baseline(chart(), (chart(), chart(2)))
    assert not baseline.compare(chart(3)).pixels
    assert baseline.compare(chart(1, **change)).pixels


@pytest.mark.parametrize("ink", ["black", "#888"])
def test_a_clock_is_learned_from_any_change_of_one_digit(ink):
    def clock(text):
        picture = Image.new("RGB", (90, 24), "white")
        ImageDraw.Draw(picture).text((5, 5), text, ink, font_size=11)
        return np.asarray(picture)

    for digit in range(9):
        twins = clock(f"10:20:3{digit}"), clock(f"10:20:3{digit + 1}")
        assert not Baseline(twins[0], twins).compare(clock("10:21:07")).pixels


def test_a_fill_that_varies_a_little_in_two_runs_may_take_any_colour():
    baseline = Baseline(chart(bar="#888"), (chart(bar="#888"), chart(bar="#999")))
    assert not baseline.compare(chart(bar="#222")).pixels
    assert baseline.compare(chart(bar="#222", dot=False)).pixels == 9


@pytest.mark.parametrize("kind", ["grain", "specks"])
def test_noise_that_moves_about_is_learned(kind):
    luck = np.random.default_rng(0)

    def noisy(pixels):
        if kind == "grain":
            return (pixels + luck.normal(0, 7, pixels.shape)).clip(0, 255).astype(np.uint8)
        specked = pixels.copy()
        for row, column in luck.integers(0, 398, (15, 2)):
            specked[row : row + 2, column : column + 2] = 0
        return specked

    twins = noisy(chart()), noisy(chart())
    baseline = Baseline(twins[0], twins)
    assert baseline.ignored == 0
    assert not any(baseline.compare(noisy(chart())).pixels for _ in range(3))
    assert baseline.compare(noisy(chart(legend=False))).pixels


@pytest.mark.parametrize(("mode", "kind"), [("RGBA", "PNG"), ("P", "PNG"), ("L", "BMP"), ("P", "GIF")])
def test_the_way_a_picture_is_saved_does_not_matter(mode, kind):
    grey = Image.fromarray(chart()).convert("L")
    assert np.array_equal(decode(saved(grey.convert(mode), kind)), decode(saved(grey)))


def test_sixteen_bit_grey_keeps_its_shades():
    assert decode(saved(Image.fromarray(np.full((2, 2), 0x8000, dtype=np.uint16))))[0, 0, 0] == 128


@pytest.mark.parametrize("ink", ["white", "black"])
def test_any_ink_shows_on_a_transparent_ground(ink):
    empty, inked = Image.new("RGBA", (9, 9)), Image.new("RGBA", (9, 9), ink)
    assert Baseline(decode(saved(empty))).compare(decode(saved(inked))).pixels == 81


@pytest.mark.parametrize("side", [4000, 100_000])
def test_a_huge_picture_is_refused_by_its_header(side):
    data = bytearray(saved(Image.new("1", (1, 1))))
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(Unreadable, match="limit of 9,000,000 pixels"):
        decode(bytes(data))


def test_a_huge_file_is_refused():
    with pytest.raises(Unreadable, match="limit of 32 MB"):
        decode(bytes(image.MAX_FILE_BYTES + 1))


@pytest.mark.parametrize("data", [b"", b"<svg/>", saved(Image.fromarray(chart()))[:500]], ids=range(3))
def test_what_is_no_whole_picture_says_so(data):
    with pytest.raises(Unreadable, match="not a whole PNG"):
        decode(data)
