"""`--image`: learn the right picture and its noise, then search in the ordinary way."""

import importlib.util
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from firstbad.errors import FirstbadError
from firstbad.git import history
from firstbad.hunt import answers, older
from firstbad.hunt.session import Session
from firstbad.hunt.story import find_culprit
from firstbad.model import Outcome, Phase, Status, short
from firstbad.probe.judging import scripts
from firstbad.result import Pictures, Result

if TYPE_CHECKING:
    from firstbad.probe.judging.picture import PictureJudge

ALBUM = "pictures"
TOO_NOISY = 0.5  # Of the picture.


def hunt_picture(session: Session) -> Result:
    if importlib.util.find_spec("PIL") is None:
        raise FirstbadError(
            "`--image` needs Pillow, which is not installed.",
            "Install firstbad with its extra `image`: in its clone, `pip install '.[image]'`.",
        )
    from firstbad.probe.judging.picture import PictureJudge

    path, album = str(session.options.image), session.out / ALBUM
    if session.options.jobs > 1 and (Path(path).is_absolute() or ".." in Path(path).parts):
        raise FirstbadError(
            "Runs that overlap would all write one picture.", "Give `--image` a relative path."
        )
    collector = PictureJudge(path, album)
    given = collector.adopt(_read_baseline(session)) if session.options.baseline else None
    sitter = _sitter(session)
    runs = [session.run(sitter, Phase.ANCHOR, judge=collector)]
    if runs[0].outcome is not Outcome.SKIP:
        runs.append(session.run(sitter, Phase.ANCHOR, judge=collector, again=True))
    if runs[-1].outcome is Outcome.SKIP:
        return answers.untestable_end(session, runs[-1])
    twins = [collector.kept(seen.verdict) for seen in runs]
    files = (given or twins[0], *twins)
    judge = PictureJudge(path, album, files)
    if judge.ignored > TOO_NOISY:
        return session.result(
            Status.FLAKY,
            f"Two runs of {short(sitter)} drew different pictures, so nobody is named.",
            next_steps=(
                "Make the picture repeatable: fix its data, clock and size, and let animations end.",
            ),
            pictures=_pictures(session, PictureJudge(path, album, (twins[0],) * 3), twins[0], twins[1]),
        )
    if judge.ignored:
        share = max(judge.ignored, 0.001)
        session.note(
            f"Two runs of {short(sitter)} differ in {share:.1%} of the picture, which was not judged."
        )
    session.judge = judge
    names = [f"{ALBUM}/{file.name}" for file in files]
    session.predicate_body = scripts.pictured(session.recipe, session.request, names)
    result = find_culprit(session)
    shown = result.culprit.sha if result.culprit else session.bad
    failing = (seen for seen in session.observations if seen.sha == shown and seen.outcome is Outcome.FAIL)
    after = next((judge.kept(seen.verdict) for seen in failing), None)
    return replace(
        result,
        summary=result.summary.replace("broke the check", f"changed the picture `{path}`"),
        pictures=_pictures(session, judge, files[0], after) if after else None,
    )


def _sitter(session: Session) -> str:
    """The commit that is drawn twice. With a baseline given, any commit can show the noise."""
    if session.good is None and session.options.since and not session.options.baseline:
        session.good = next(older.stops(session, lambda sha: False), None)
    if session.good is None and not session.options.baseline:
        raise FirstbadError(
            "`--image` needs to know what the right picture is.", "Add `--good`, `--since` or `--baseline`."
        )
    return session.good or session.bad


def _read_baseline(session: Session) -> bytes:
    """From the disk; or from the bad commit, where there is no checkout."""
    from firstbad.judges.image import MAX_FILE_BYTES

    name = str(session.options.baseline)
    path = session.request.folder / name
    if path.is_file():
        with path.open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1)
    size = history.file_size(session.store, session.bad, name)
    data = history.read_file(session.store, session.bad, name) if size and size <= MAX_FILE_BYTES else None
    if data is None:
        raise FirstbadError(f"The baseline `{name}` is not a file.", "Check the path.")
    return data


def _pictures(session: Session, judge: "PictureJudge", before: Path, after: Path) -> Pictures:
    difference, pixels = judge.difference(after)
    named = {name: session.out / f"{name}.png" for name in ("before", "after", "difference")}
    for path, data in zip(named.values(), (before.read_bytes(), after.read_bytes(), difference), strict=True):
        path.write_bytes(data)
    return Pictures(str(named["before"]), str(named["after"]), str(named["difference"]), pixels)
