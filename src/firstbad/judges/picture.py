"""Judges a run by the picture that it writes."""

import hashlib
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from firstbad.errors import FirstbadError, Untestable
from firstbad.judges import image, written
from firstbad.judges.caches import without_caches
from firstbad.judges.exit_code import CANNOT_TEST
from firstbad.model import Outcome, Verdict, counted
from firstbad.sandbox.contract import Exit, Launch, Run

_KEPT_AS = "picture "


class PictureJudge:
    """Each picture is kept in `album` under its hash, and the verdict's reason names it."""

    def __init__(self, path: str, album: Path, models: Sequence[Path] = ()) -> None:
        """`models` are the baseline and two pictures of one commit. With none, every picture passes.

        A fourth is the bad end's picture. With it, only a difference in the same place counts.
        """
        self._path, self._album = path, album
        self._baseline = None
        self._hunted: image.Difference | None = None
        self.ignored = 0.0  # The share of the picture that is too noisy to judge.
        self.question = " ".join(["picture", path, *(model.name for model in models)])
        if models:
            loaded = {model: _load(model) for model in models}
            right, one, other, *wrong = (loaded[model] for model in models)
            self._baseline = image.Baseline(right, (one, other))
            self.ignored = self._baseline.ignored if one.shape == other.shape else 1.0
            self._hunted = self._baseline.compare(wrong[0]) if wrong else None

    def prepare(self, run: Run, launch: Launch) -> Launch:
        written.forget(run.tree / self._path, run.tree, run.temp)
        return replace(launch, env=without_caches(launch.env))

    def judge(self, run: Run, ended: Exit) -> Verdict:
        try:
            pixels = self.take(run.tree, run.temp, ended)
        except Untestable as reason:
            return Verdict(Outcome.SKIP, str(reason), excerpt=ended.output[-600:].strip())
        change = self.change(pixels)
        return Verdict(
            Outcome.FAIL if change else Outcome.PASS, _KEPT_AS + self._keep(pixels).name, excerpt=change
        )

    def take(self, tree: Path, temp: Path, ended: Exit) -> image.Pixels:
        """Other exit codes do not matter: a screenshot test fails, and still leaves its picture."""
        if ended.timed_out or ended.code == CANNOT_TEST:
            raise Untestable("it ran out of time" if ended.timed_out else "the command exited with 125")
        try:
            return image.decode(written.read(tree / self._path, self._path, temp, image.MAX_FILE_BYTES))
        except image.NoPicture as error:
            raise Untestable(f"`{self._path}` {error}") from None

    def change(self, pixels: image.Pixels) -> str:
        """Empty when the picture is right."""
        if self._baseline is None:
            return ""
        if self._hunted and not self._hunted.meets(self._baseline.compare(pixels)):
            return ""
        if pixels.shape != self._baseline.pixels.shape:
            return f"{self._path} is {_size(pixels)}, and the baseline is {_size(self._baseline.pixels)}."
        difference = self._baseline.compare(pixels)
        if not difference.pixels:
            return ""
        left, top, right, bottom = difference.box
        where = f"between ({left}, {top}) and ({right}, {bottom})"
        return f"{self._path} differs from the baseline in {counted(difference.pixels, 'pixel')}, {where}."

    def rejects(self, picture: Path) -> bool:
        return bool(self.change(_load(picture)))

    def kept(self, verdict: Verdict) -> Path:
        return self._album / Path(verdict.reason.removeprefix(_KEPT_AS)).name

    def adopt(self, baseline: bytes) -> Path:
        try:
            return self._keep(image.decode(baseline))
        except image.NoPicture as error:
            raise FirstbadError(f"The baseline {error}.", "Give `--baseline` another picture.") from None

    def difference(self, picture: Path) -> tuple[bytes, int]:
        """A PNG file that shows what changed, and the number of pixels that did."""
        assert self._baseline
        difference = self._baseline.compare(_load(picture))
        return image.encode(image.highlight(self._baseline.pixels, difference)), difference.pixels

    def _keep(self, pixels: image.Pixels) -> Path:
        digest = hashlib.sha256(repr(pixels.shape).encode())
        digest.update(pixels.data)
        path = self._album / f"{digest.hexdigest()[:12]}.png"
        if not path.exists():
            self._album.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=self._album, suffix=".part", delete=False) as part:
                part.write(image.encode(pixels))
            Path(part.name).chmod(0o644)
            Path(part.name).replace(path)  # Whole or not at all, as a resumed search reads it.
        return path


def _load(path: Path) -> image.Pixels:
    try:
        return image.decode(path.read_bytes())
    except (FileNotFoundError, image.NoPicture):
        raise FirstbadError(
            f"The kept picture {path} is missing or damaged.", "Search again without `--resume`."
        ) from None


def _size(pixels: image.Pixels) -> str:
    return f"{pixels.shape[1]}×{pixels.shape[0]}"
