"""Judges a run by the picture that it writes."""

import hashlib
import tempfile
from dataclasses import replace
from pathlib import Path

from firstbad.errors import Untestable
from firstbad.judges import image
from firstbad.judges.exit_code import CANNOT_TEST
from firstbad.model import Outcome, Verdict, counted
from firstbad.probe.contract import Exit, Launch, Run
from firstbad.probe.judging import written
from firstbad.probe.narrowing.caches import without_caches

_KEPT_AS = "picture "


class PictureJudge:
    """Without a baseline every picture passes. Each is kept in `album`, and its verdict says under what name."""

    def __init__(
        self, path: str, album: Path, baseline: image.Baseline | None = None, source: str = ""
    ) -> None:
        """`source` identifies the baseline."""
        self._path, self._album, self._baseline = path, album, baseline
        self.question = f"picture {path} {source}"

    def prepare(self, run: Run, launch: Launch) -> Launch:
        written.forget(run.tree / self._path, run.tree, run.temp)
        return replace(launch, env=without_caches(launch.env))

    def judge(self, run: Run, ended: Exit) -> Verdict:
        try:
            pixels = take(self._path, run.tree, run.temp, ended)
        except Untestable as reason:
            return Verdict(Outcome.SKIP, str(reason), excerpt=ended.output[-600:].strip())
        kept = f"{_KEPT_AS}{self._keep(pixels)}"
        change = describe_change(self._baseline, pixels) if self._baseline else ""
        if not change:
            return Verdict(Outcome.PASS, kept)
        return Verdict(Outcome.FAIL, kept, excerpt=f"{self._path}: {change}")

    def kept(self, verdict: Verdict) -> Path | None:
        path = self._album / verdict.reason.removeprefix(_KEPT_AS)
        return path if verdict.reason.startswith(_KEPT_AS) and path.is_file() else None

    def _keep(self, pixels: image.Pixels) -> str:
        digest = hashlib.sha256(repr(pixels.shape).encode())
        digest.update(pixels.data)
        path = self._album / f"{digest.hexdigest()[:12]}.png"
        if not path.exists():
            self._album.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=self._album, suffix=".part", delete=False) as part:
                part.write(image.encode(pixels))
            Path(part.name).chmod(0o644)
            Path(part.name).replace(path)  # Whole or not at all, as a resumed search reads it.
        return path.name


def take(path: str, tree: Path, temp: Path, ended: Exit) -> image.Pixels:
    """Other exit codes do not matter: a screenshot test fails, and still leaves its picture."""
    if ended.timed_out or ended.code == CANNOT_TEST:
        raise Untestable("it ran out of time" if ended.timed_out else "the command exited with 125")
    try:
        return image.decode(written.read(tree / path, path, temp, image.MAX_FILE_BYTES))
    except image.NoPicture as error:
        raise Untestable(f"`{path}` {error}") from None


def describe_change(baseline: image.Baseline, pixels: image.Pixels) -> str:
    """Empty when the picture is right."""
    if pixels.shape != baseline.pixels.shape:
        return f"the size is {_size(pixels)}, and the baseline's is {_size(baseline.pixels)}"
    difference = baseline.compare(pixels)
    if not difference.pixels:
        return ""
    left, top, right, bottom = difference.box
    where = f"between ({left}, {top}) and ({right}, {bottom})"
    return f"{counted(difference.pixels, 'pixel')} differ from the baseline, {where}"


def _size(pixels: image.Pixels) -> str:
    return f"{pixels.shape[1]}×{pixels.shape[0]}"
