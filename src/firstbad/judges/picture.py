"""Judges a run by the picture that it writes."""

import hashlib
from dataclasses import replace
from pathlib import Path

from firstbad.errors import Untestable
from firstbad.folders import write_atomically
from firstbad.judges import image, written
from firstbad.judges.caches import without_caches
from firstbad.judges.exit_code import CANNOT_TEST
from firstbad.judges.settings import PICTURES, ByPicture
from firstbad.model import Outcome, Verdict
from firstbad.report.errors import sandbox as errors
from firstbad.report.messages import runs as messages
from firstbad.report.reasons import readings
from firstbad.sandbox.interfaces import Exit, Launch, Run


class PictureJudge:
    """Each picture is saved in the output's `pictures` folder under its hash, and is known by that name."""

    def __init__(self, settings: ByPicture, out: Path) -> None:
        self._path, self._folder, models = settings.path, out / PICTURES, settings.models
        self._baseline = None
        self._hunted: image.Difference | None = None
        self.ignored = 0.0  # The share of the picture that is too noisy to judge.
        if models:
            loaded = {model: self._load(model) for model in models}
            right, one, other, *wrong = (loaded[model] for model in models)
            self._baseline = image.Baseline(right, (one, other))
            self.ignored = self._baseline.ignored if one.shape == other.shape else 1.0
            self._hunted = self._baseline.compare(wrong[0]) if wrong else None

    def prepare(self, run: Run, launch: Launch) -> Launch:
        written.forget(run.tree / self._path, run)
        return replace(launch, env=without_caches(launch.env))

    def judge(self, run: Run, ended: Exit) -> Verdict:
        try:
            pixels = self._read(run, ended)
        except Untestable as reason:
            return Verdict.because(reason, excerpt=ended.output[-600:].strip())
        change = self._change(pixels)
        name = self._save(pixels) if run.scratch else _name(pixels)  # The predicate adds nothing to `out`.
        outcome = Outcome.FAIL if change else Outcome.PASS
        return Verdict(outcome, f"picture {name}", excerpt=change, picture=name)

    def rejects(self, name: str) -> bool:
        return bool(self._change(self._load(name)))

    def adopt(self, baseline: bytes) -> str:
        try:
            return self._save(image.decode(baseline))
        except readings.Unreadable as error:
            raise errors.unreadable_baseline(error) from None

    def difference(self, name: str) -> tuple[bytes, int]:
        """A PNG file that shows what changed, and the number of pixels that did."""
        assert self._baseline
        difference = self._baseline.compare(self._load(name))
        return image.encode(image.highlight(self._baseline.pixels, difference)), difference.pixels

    def _read(self, run: Run, ended: Exit) -> image.Pixels:
        """Other exit codes do not matter: a screenshot test fails, and still leaves its picture."""
        if ended.code in (None, CANNOT_TEST):
            raise readings.ended_badly(ended.code)
        try:
            return image.decode(written.read(run.tree / self._path, self._path, run, image.MAX_FILE_BYTES))
        except readings.Unreadable as error:
            raise readings.unreadable(self._path, error) from None

    def _change(self, pixels: image.Pixels) -> str:
        """Empty when the picture is right."""
        if self._baseline is None:
            return ""
        difference = self._baseline.compare(pixels)
        if not difference.pixels or (self._hunted and not self._hunted.meets(difference)):
            return ""
        if pixels.shape != self._baseline.pixels.shape:
            return messages.other_size(self._path, pixels.shape, self._baseline.pixels.shape)
        return messages.other_pixels(self._path, difference.pixels, difference.box)

    def _save(self, pixels: image.Pixels) -> str:
        path = self._folder / _name(pixels)
        if not path.exists():
            self._folder.mkdir(parents=True, exist_ok=True)
            write_atomically(path, image.encode(pixels), 0o644)
        return path.name

    def _load(self, name: str) -> image.Pixels:
        path = self._folder / Path(name).name  # The name may come from a journal.
        try:
            return image.decode(path.read_bytes())
        except (FileNotFoundError, IsADirectoryError, readings.Unreadable):
            raise errors.picture_lost(path) from None


def _name(pixels: image.Pixels) -> str:
    digest = hashlib.sha256(repr(pixels.shape).encode())
    digest.update(pixels.data)
    return f"{digest.hexdigest()[:12]}.png"
