"""Judges a run by the picture that it writes."""

import hashlib
from dataclasses import replace
from pathlib import Path

from firstbad.errors import FirstbadError, Untestable
from firstbad.folders import write_atomically
from firstbad.judges import image, written
from firstbad.judges.caches import without_caches
from firstbad.judges.exit_code import CANNOT_TEST
from firstbad.judges.settings import PICTURES, ByPicture
from firstbad.model import Outcome, Verdict, counted
from firstbad.sandbox.interfaces import Exit, Launch, Run


class PictureJudge:
    """Each picture is saved in the output's `pictures` folder under its hash, and is known by that name."""

    def __init__(self, settings: ByPicture, out: Path) -> None:
        self._path, self._folder, models = settings.path, out / PICTURES, settings.models
        self._baseline = None
        self._hunted: image.Difference | None = None
        self.ignored = 0.0  # The share of the picture that is too noisy to judge.
        self.question = " ".join(["picture", self._path, *models])
        if models:
            loaded = {model: self._load(model) for model in models}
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
        change, name = self.change(pixels), self._save(pixels)
        outcome = Outcome.FAIL if change else Outcome.PASS
        return Verdict(outcome, f"picture {name}", excerpt=change, picture=name)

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

    def rejects(self, name: str) -> bool:
        return bool(self.change(self._load(name)))

    def adopt(self, baseline: bytes) -> str:
        try:
            return self._save(image.decode(baseline))
        except image.NoPicture as error:
            raise FirstbadError(f"The baseline {error}.", "Give `--baseline` another picture.") from None

    def difference(self, name: str) -> tuple[bytes, int]:
        """A PNG file that shows what changed, and the number of pixels that did."""
        assert self._baseline
        difference = self._baseline.compare(self._load(name))
        return image.encode(image.highlight(self._baseline.pixels, difference)), difference.pixels

    def _save(self, pixels: image.Pixels) -> str:
        digest = hashlib.sha256(repr(pixels.shape).encode())
        digest.update(pixels.data)
        path = self._folder / f"{digest.hexdigest()[:12]}.png"
        if not path.exists():
            self._folder.mkdir(parents=True, exist_ok=True)
            write_atomically(path, image.encode(pixels), 0o644)
        return path.name

    def _load(self, name: str) -> image.Pixels:
        path = self._folder / Path(name).name  # The name may come from a journal.
        try:
            return image.decode(path.read_bytes())
        except (FileNotFoundError, IsADirectoryError, image.NoPicture):
            raise FirstbadError(
                f"The kept picture {path} is missing or damaged.", "Search again without `--resume`."
            ) from None


def _size(pixels: image.Pixels) -> str:
    return f"{pixels.shape[1]}×{pixels.shape[0]}"
