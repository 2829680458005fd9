"""Compares pictures as a person would: edges may be drawn a little differently, but nothing may go missing.

A pixel has changed when both of these hold, in either direction between the two pictures:

- its colour is outside the range of the 3×3 pixels at that place in the other picture. Anti-aliasing only
  blends neighbouring colours, so it stays inside;
- the average colour around it has changed too. A thin line that is smeared over two pixels loses its peak,
  but keeps its ink.
"""

import io
import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from firstbad.report.reasons.readings import Flaw, Unreadable

MAX_FILE_BYTES = 32 * 1024 * 1024
MAX_PIXELS = 9_000_000  # A 4K screen fits.
FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP")
TOLERANCE = 10  # Of 255, in any one channel.
EDGE_INK = 0.2  # At an edge that both pictures have, this share of its contrast may move.
SMALLEST_PATCH = 4  # Changed pixels that touch. Fewer are specks.
SPECK = 9  # Noise in patches up to this size may land anywhere, so it cannot be masked by place.
MANY_SPECKS = 8  # With fewer, the places where they were are let off as well.
DIGIT = 32  # Pixels across.
BLEND = 0.8  # Anti-aliasing changes a pixel by up to this share of the contrast around it.
LINE_REACH = (7, 241)  # Rows and columns around changing text in which the rest of its line may change too.
BAND = 128  # Rows handled at a time, to bound memory.

Pixels = NDArray[np.uint8]  # Rows × columns × RGB.
Mask = NDArray[np.bool_]
_TOUCHING = np.ones((3, 3), dtype=bool)


@dataclass(frozen=True)
class Difference:
    changed: Mask  # As large as the larger picture.

    @property
    def pixels(self) -> int:
        return int(self.changed.sum())

    @property
    def box(self) -> tuple[int, int, int, int]:
        """Left, top, right and bottom of what changed."""
        rows, columns = _around(self.changed)
        return columns.start, rows.start, columns.stop - 1, rows.stop - 1

    def meets(self, other: "Difference") -> bool:
        rows, columns = map(min, self.changed.shape, other.changed.shape)
        return bool((self.changed[:rows, :columns] & other.changed[:rows, :columns]).any())


def decode(data: bytes) -> Pixels:
    if len(data) > MAX_FILE_BYTES:
        raise Unreadable(Flaw.LARGE_PICTURE, MAX_FILE_BYTES >> 20)
    too_large = Unreadable(Flaw.MANY_PIXELS, MAX_PIXELS)
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            return _pixels(image)
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError, EOFError):
        raise Unreadable(Flaw.NO_PICTURE) from None


def _pixels(image: Image.Image) -> Pixels:
    pixels = np.empty((image.height, image.width, 3), dtype=np.uint8)
    for top in range(0, image.height, BAND):
        pixels[top : top + BAND] = _flatten(image.crop((0, top, image.width, min(top + BAND, image.height))))
    return pixels


def _flatten(image: Image.Image) -> Pixels:
    if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip to white.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if not image.has_transparency_data:
        return np.asarray(image.convert("RGB"))
    # A colour that nobody draws in, so that white and black both show on a transparent ground.
    ground = Image.new("RGB", image.size, (214, 222, 230))
    layer = image.convert("RGBA")
    ground.paste(layer, mask=layer)
    return np.asarray(ground)


def encode(pixels: Pixels) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "PNG")
    return buffer.getvalue()


class Baseline:
    """The right picture, and how much each place in it varies from run to run."""

    def __init__(self, pixels: Pixels, repeats: tuple[Pixels, Pixels] | None = None) -> None:
        self.pixels = pixels
        self._slack: Pixels = np.zeros(pixels.shape[:2], dtype=np.uint8)
        self._smallest = SMALLEST_PATCH
        if repeats and repeats[0].shape == repeats[1].shape == pixels.shape:
            self._learn(*repeats)

    @property
    def ignored(self) -> float:
        """The share of the picture that is too noisy to judge."""
        return float((self._slack > 127).mean())

    def compare(self, other: Pixels) -> Difference:
        rows, columns = map(min, self.pixels.shape[:2], other.shape[:2])
        shared = _changed(self.pixels[:rows, :columns], other[:rows, :columns], self._slack[:rows, :columns])
        changed = np.ones(tuple(map(max, self.pixels.shape[:2], other.shape[:2])), dtype=bool)
        if shared.any():
            area = _around(shared)
            patches, sizes = _patches(shared[area])
            shared[area] = (sizes >= self._smallest)[patches]
        changed[:rows, :columns] = shared
        return Difference(changed)

    def _learn(self, one: Pixels, other: Pixels) -> None:
        gap = np.zeros_like(self._slack)
        for a, b in zip(np.moveaxis(one, 2, 0), np.moveaxis(other, 2, 0), strict=True):
            np.maximum(gap, np.maximum(a, b) - np.minimum(a, b), out=gap)
        if gap.any():
            area = _around(gap > 0, margin=LINE_REACH[1])
            self._learn_in(gap[area], one[area], other[area], self._slack[area])

    def _learn_in(self, gap: Pixels, one: Pixels, other: Pixels, slack: Pixels) -> None:
        loud = gap > 4 * TOLERANCE
        # A 5 that turns into a 6 changes a few faint pixels, but all in one place.
        digit = loud.any() and max(loud[_around(loud)].shape) <= DIGIT
        if not digit:
            gap[_anti_aliasing(gap, one, other)] = TOLERANCE // 2
            loud = gap > 8 * TOLERANCE
        patches, sizes = _patches(loud)
        specks = sizes.max() <= SPECK
        if specks:
            self._smallest = max(SMALLEST_PATCH, 2 * int(sizes.max()) + 2)
            if len(sizes) > MANY_SPECKS:
                gap[loud] = 0
        # A fill that differs a little in two runs may be any colour in the third. A tint is everywhere.
        fill = (gap > TOLERANCE) & (
            ndimage.minimum_filter(gap, size=5) == ndimage.maximum_filter(gap, size=5)
        )
        if fill.sum() < self._slack.size / 10:
            gap[fill] = 255
        slack[:] = np.minimum(ndimage.maximum_filter(gap, size=9), 170) // 2 * 3
        if specks and not digit:
            return
        # Two runs show that a clock's seconds change. Its minutes will too, so the whole line is let off.
        grey = one.max(axis=2) // 2 + one.min(axis=2) // 2
        edges = ndimage.maximum_filter(grey, size=3) - ndimage.minimum_filter(grey, size=3) > 3 * TOLERANCE
        near = ndimage.maximum_filter(loud, size=LINE_REACH)
        patches, sizes = _patches(ndimage.maximum_filter((edges | loud) & near, size=(1, 11)))
        noisy = np.zeros(len(sizes), dtype=bool)
        noisy[patches[loud]] = True
        slack[ndimage.maximum_filter(noisy[patches], size=(7, 25))] = 255


def _anti_aliasing(gap: Pixels, one: Pixels, other: Pixels) -> Mask:
    """The patches of noise that `compare` allows for anyway. To let them off would hide every outline."""
    contrast = np.zeros_like(gap)
    for channel in np.moveaxis(one, 2, 0):
        spread = ndimage.maximum_filter(channel, size=5) - ndimage.minimum_filter(channel, size=5)
        np.maximum(contrast, spread, out=contrast)
    real = (gap > np.float16(BLEND) * contrast) | _changed(one, other, np.zeros_like(gap))
    blended = np.zeros_like(real)
    for least in (TOLERANCE, 4 * TOLERANCE):  # Faint lines, and strong edges without their faint halo.
        patches, sizes = _patches(gap > least)
        blends = sizes > 0
        blends[patches[real]] = False
        blended |= blends[patches]
    return blended


def highlight(picture: Pixels, difference: Difference) -> Pixels:
    """The picture in pale grey, with what changed in red on a yellow halo that makes a few pixels easy to find."""
    shown = np.full((*difference.changed.shape, 3), 255, dtype=np.uint8)
    shown[: picture.shape[0], : picture.shape[1]] = (picture.min(axis=2) // 4 + 191)[..., None]
    shown[ndimage.maximum_filter(difference.changed, size=13)] = (255, 236, 153)
    shown[difference.changed] = (207, 34, 46)
    return shown


def _changed(one: Pixels, other: Pixels, slack: Pixels) -> Mask:
    changed = np.zeros(slack.shape, dtype=bool)
    for top in range(0, len(changed), BAND):
        start = max(top - 1, 0)
        rows = slice(start, top + BAND + 1)
        if np.array_equal(one[rows], other[rows]):
            continue
        a, b = one[rows].astype(np.int16), other[rows].astype(np.int16)
        allowed = slack[rows].astype(np.int16) + TOLERANCE
        ink = np.abs(ndimage.uniform_filter((a - b).astype(np.float32), size=(3, 3, 1))).max(axis=2)
        (a_low, a_high), (b_low, b_high) = _range(a), _range(b)
        outside = np.maximum(np.maximum(a - b_high, b_low - a), np.maximum(b - a_high, a_low - b)).max(axis=2)
        contrast = np.minimum(a_high - a_low, b_high - b_low).max(axis=2)
        band = (outside > allowed) & (ink > allowed / 3 + EDGE_INK * contrast)
        changed[top : top + BAND] = band[top - start :][:BAND]
    return changed


def _range(pixels: NDArray[np.int16]) -> tuple[NDArray[np.int16], NDArray[np.int16]]:
    return ndimage.minimum_filter(pixels, size=(3, 3, 1)), ndimage.maximum_filter(pixels, size=(3, 3, 1))


def _around(mask: Mask, margin: int = 0) -> tuple[slice, slice]:
    """The rows and columns that hold all of a mask that is not empty."""
    rows, columns = (np.flatnonzero(mask.any(axis=axis)).tolist() for axis in (1, 0))
    return (
        slice(max(rows[0] - margin, 0), rows[-1] + margin + 1),
        slice(max(columns[0] - margin, 0), columns[-1] + margin + 1),
    )


def _patches(mask: Mask) -> tuple[NDArray[np.int32 | np.intp], NDArray[np.intp]]:
    """A number for each patch of touching pixels, and the patches' sizes. Number 0, the rest, has none."""
    labels, _ = ndimage.label(mask, structure=_TOUCHING)
    return labels, np.bincount(labels[mask], minlength=1)
