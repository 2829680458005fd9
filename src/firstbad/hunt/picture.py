"""`--image`: learn the right picture and its noise, then search in the ordinary way."""

import importlib.util
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from firstbad.errors import FirstbadError
from firstbad.git import history
from firstbad.hunt import answers, older
from firstbad.hunt.missing_command import refuse_missing_command
from firstbad.hunt.session import Session
from firstbad.hunt.story import find_culprit
from firstbad.judges.exit_code import COMMAND_MISSING
from firstbad.judges.settings import ByPicture
from firstbad.model import Outcome, Phase, Status, short
from firstbad.result import Pictures, Result, Step

if TYPE_CHECKING:
    from firstbad.judges.picture import PictureJudge

ALBUM = "pictures"
TOO_NOISY = 0.5  # Of the picture.
REPEATABLE = "Make the picture repeatable: fix its data, clock and size, and let animations end."


def hunt_picture(session: Session) -> Result:
    if importlib.util.find_spec("PIL") is None:
        raise FirstbadError(
            "`--image` needs Pillow, which is not installed.",
            "Install firstbad with its extra `image`: in its clone, `pip install '.[image]'`.",
        )
    from firstbad.judges.picture import PictureJudge

    path, album = str(session.options.image), session.out
    if session.options.jobs > 1 and (Path(path).is_absolute() or ".." in Path(path).parts):
        raise FirstbadError(
            "Runs that overlap would all write one picture.", "Give `--image` a relative path."
        )
    collector = PictureJudge(ByPicture(path), album)
    given = collector.adopt(_read_baseline(session)) if session.options.baseline else None
    sitter = _sitter(session)
    runs = [session.run(sitter, Phase.ANCHOR, judge=collector)]
    if runs[0].outcome is not Outcome.SKIP:
        runs.append(session.run(sitter, Phase.ANCHOR, judge=collector, again=True))
    if runs[-1].outcome is Outcome.SKIP:
        if runs[-1].exit_code in COMMAND_MISSING:  # A typo, or a script that the good end lacks?
            refuse_missing_command(session, session.run(session.bad, Phase.ANCHOR, judge=collector))
        return answers.untestable_end(session, runs[-1])
    twins = [seen.verdict.picture for seen in runs]
    files = (given or twins[0], *twins)
    judge = PictureJudge(ByPicture(path, files), album)
    if judge.ignored > TOO_NOISY:
        return session.result(
            Status.FLAKY,
            f"Two runs of {short(sitter)} drew different pictures, so nobody is named.",
            next_steps=(REPEATABLE,),
            pictures=_pictures(
                session, PictureJudge(ByPicture(path, (twins[0],) * 3), album), twins[0], twins[1]
            ),
        )
    if judge.ignored:
        share = max(judge.ignored, 0.001)
        session.note(
            f"Two runs of {short(sitter)} differ in {share:.1%} of the picture, which was not judged."
        )
    result = _search(session, files)
    # The first two runs were made before there was anything to compare with.
    verdicts = {
        Step.of(seen).log: Outcome.FAIL if judge.rejects(twin) else Outcome.PASS
        for seen, twin in zip(runs, twins, strict=True)
    }
    steps = tuple(replace(step, outcome=verdicts.get(step.log, step.outcome)) for step in result.steps)
    return _reworded(session, replace(result, steps=steps))


def _search(session: Session, files: tuple[str, ...]) -> Result:
    from firstbad.judges.picture import PictureJudge

    path, album = str(session.options.image), session.out
    session.judge = judge = PictureJudge(ByPicture(path, files), album)
    session.settings = ByPicture(path, files)
    result = find_culprit(session)
    if result.status is Status.UNSUPPORTED and session.observations:
        refuse_missing_command(session, session.observations[-1])
    wrong = {seen.sha: seen.verdict.picture for seen in session.observations if seen.outcome is Outcome.FAIL}
    blamed = next((step.sha for step in result.confirmation if step.outcome is Outcome.FAIL), session.bad)
    if result.status in (Status.FOUND, Status.RANGE) and len(files) == 3:
        focused = (*files, wrong[session.bad])
        if not PictureJudge(ByPicture(path, focused), album).rejects(wrong[blamed]):
            session.note(
                f"{short(blamed)} differs from the baseline in a way that was undone later, "
                "so the search was made again for the bad end's difference alone."
            )
            return _search(session, focused)
        if PictureJudge(ByPicture(path, (wrong[blamed], *files[1:])), album).rejects(wrong[session.bad]):
            advice = f"The picture changed again later. To find where, search with `--good {short(blamed)}`"
            advice += " and no `--baseline`." if session.options.baseline else "."
            result = replace(result, next_steps=(*result.next_steps, advice))
    after = wrong.get(blamed)
    return replace(result, pictures=_pictures(session, judge, files[0], after) if after else None)


def _reworded(session: Session, result: Result) -> Result:
    """The ordinary search speaks of a check, and advises `--flaky`, which judges no pictures."""
    options = session.options
    summary = result.summary.replace("broke the check", f"changed the picture `{options.image}`")
    advice = [step for step in result.next_steps if "`--flaky`" not in step]
    if result.status is Status.BAD_PASSES:
        summary = (
            f"Nothing to bisect: the bad end {short(session.bad)} draws the same picture as the baseline."
        )
    elif result.status is Status.FLAKY:
        advice = [REPEATABLE]
    elif result.status is Status.GOOD_FAILS:
        stale = "Compare `before.png` with `after.png`: the baseline may come from another machine's fonts."
        advice.insert(0, stale if options.baseline else REPEATABLE)
    return replace(result, summary=summary, next_steps=tuple(advice))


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


def _pictures(session: Session, judge: "PictureJudge", before: str, after: str) -> Pictures:
    difference, pixels = judge.difference(after)
    named = {name: session.out / f"{name}.png" for name in ("before", "after", "difference")}
    for path, data in zip(
        named.values(),
        (*((session.out / ALBUM / n).read_bytes() for n in (before, after)), difference),
        strict=True,
    ):
        path.write_bytes(data)
    return Pictures(str(named["before"]), str(named["after"]), str(named["difference"]), pixels)
