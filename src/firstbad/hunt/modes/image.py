"""`--image`: learn the right picture and its noise. From then on one run says whether a commit fails."""

import filecmp
import importlib.util
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from firstbad.conclusions import End, Found, PictureUnreliable, Proof, UntestableEnd
from firstbad.folders import write_atomically
from firstbad.git import history
from firstbad.hunt.modes.missing_command import lacks_command, refuse_missing_command
from firstbad.hunt.modes.verdict import VerdictMode
from firstbad.hunt.runs.target import Answer, Target
from firstbad.judges.settings import PICTURES, ByPicture
from firstbad.model import Observation, Outcome, Phase
from firstbad.predicate.repeats import Repeats
from firstbad.report.errors import search as errors
from firstbad.report.messages import search as messages
from firstbad.result import Pictures, Step
from firstbad.sandbox.run_request import Reuse
from firstbad.search.line import Flip

if TYPE_CHECKING:
    from firstbad.judges.picture import PictureJudge

TOO_NOISY = 0.5  # Of the picture.


class ImageMode(VerdictMode):
    def first_target(self) -> Target:
        options, target = self.session.options, super().first_target()
        path = str(options.image)
        if importlib.util.find_spec("PIL") is None:
            raise errors.pillow_missing()
        if options.jobs > 1 and (Path(path).is_absolute() or ".." in Path(path).parts):
            raise errors.picture_shared()
        if not (target.good or options.baseline):
            if not options.since or not (good := self._commit_of(options.since, target.bad)):
                raise errors.right_picture_unknown()
            target = replace(target, good=good)
        return replace(target, judge=ByPicture(path))

    def read_bad_end(self, target: Target) -> Target | Answer:
        learned = target if _models(target) else self._learn_baseline(target)
        step = super().read_bad_end(learned) if isinstance(learned, Target) else learned
        if isinstance(step, Answer) and isinstance(step.conclusion, UntestableEnd):
            for seen in self.session.runs_at(target.bad)[-1:]:
                refuse_missing_command(self.session, seen)
        return step

    def refocus(self, target: Target, flip: Flip) -> Target | None:
        """A difference that lies elsewhere than the bad end's was undone later."""
        models, blamed, at_bad = _models(target), self._wrong_at(flip.failing), self._wrong_at(target.bad)
        if len(models) > 3 or not (blamed and at_bad) or self._judge(*models, at_bad).rejects(blamed):
            return None
        self.session.note(messages.picture_undone(flip.failing))
        return self._with_models(target, *models, at_bad)

    def review(self, answer: Answer) -> Answer:
        target, found, models = answer.target, answer.conclusion, _models(answer.target)
        failing = (step.sha for step in found.proof.runs if step.outcome is Outcome.FAIL)
        wrong, at_bad = self._wrong_at(next(failing, target.bad)), self._wrong_at(target.bad)
        if not (models and wrong):
            return answer
        if isinstance(found, Found) and at_bad and len(models) == 3:
            found = replace(found, changed_again=self._judge(wrong, *models[1:]).rejects(at_bad))
        return Answer(
            target, replace(found, proof=replace(found.proof, pictures=self._pictures(models, wrong)))
        )

    def step(self, target: Target, seen: Observation) -> Step:
        """The first two runs were made before there was anything to compare with."""
        models, name = _models(target)[:3], seen.verdict.picture
        if name in models and seen.outcome is Outcome.PASS and self._judge(*models).rejects(name):
            return replace(Step.of(seen), outcome=Outcome.FAIL)
        return Step.of(seen)

    def repeats(self, answer: Answer) -> Repeats | None:
        return Repeats() if _models(answer.target) else None

    def _learn_baseline(self, target: Target) -> Target | Answer:
        """One commit is drawn twice. With a baseline given, any commit can show the noise."""
        session, sha = self.session, target.good or target.bad
        given = self._judge().adopt(self._read_baseline(target.bad)) if session.options.baseline else None
        drawn = []
        for reuse in (Reuse.NOTHING, Reuse.SAME_COMMIT):
            seen = session.run(target, sha, Phase.ANCHOR, reuse)
            if seen.outcome is Outcome.SKIP:
                if lacks_command(seen) and sha != target.bad:  # A typo, or a script that the good end lacks?
                    session.run(target, target.bad, Phase.ANCHOR)
                return Answer(
                    target, UntestableEnd(End.BAD if sha == target.bad else End.GOOD, Step.of(seen))
                )
            drawn.append(seen.verdict.picture)
        models = (given or drawn[0], *drawn)
        ignored = self._judge(*models).ignored
        if ignored > TOO_NOISY:
            return Answer(
                target,
                PictureUnreliable(sha, proof=Proof(pictures=self._pictures((drawn[0],) * 3, drawn[1]))),
            )
        if ignored:
            session.note(messages.picture_partly_ignored(sha, ignored))
        return self._with_models(target, *models)

    def _commit_of(self, date: str, bad: str) -> str | None:
        since, older = (
            history.read_date(self.session.store, date),
            history.mainline(self.session.store, bad)[1:],
        )
        return next((sha for sha, time in older if time <= since), older[-1][0] if older else None)

    def _read_baseline(self, bad: str) -> bytes:
        """From the disk; or from the bad commit, where there is no checkout."""
        from firstbad.judges.image import MAX_FILE_BYTES

        store, name = self.session.store, str(self.session.options.baseline)
        if (path := self.session.request.folder / name).is_file():
            with path.open("rb") as file:
                return file.read(MAX_FILE_BYTES + 1)
        size = history.file_size(store, bad, name)
        data = history.read_file(store, bad, name) if size and size <= MAX_FILE_BYTES else None
        if data is None:
            raise errors.baseline_missing(name)
        return data

    def _wrong_at(self, sha: str) -> str | None:
        wrong = [seen.verdict.picture for seen in self.session.runs_at(sha) if seen.outcome is Outcome.FAIL]
        return wrong[-1] if wrong else None

    def _with_models(self, target: Target, *models: str) -> Target:
        return replace(target, judge=ByPicture(str(self.session.options.image), models))

    def _judge(self, *models: str) -> "PictureJudge":
        from firstbad.judges.picture import PictureJudge  # Only once Pillow is known to be there.

        return PictureJudge(ByPicture(str(self.session.options.image), models), self.session.out)

    def _pictures(self, models: tuple[str, ...], after: str) -> Pictures:
        judge = self._judge(*models)
        difference, pixels = judge.difference(after)
        names = {"before": models[0], "after": after, "difference": judge.adopt(difference)}
        before_path, after_path, difference_path = (self._publish(name, role) for role, name in names.items())
        return Pictures(before_path, after_path, difference_path, pixels)

    def _publish(self, name: str, role: str) -> str:
        """As `before.png` and so on, unless a file that no search drew has that name."""
        folder, path = self.session.out / PICTURES, self.session.out / f"{role}.png"
        if path.is_symlink() or path.exists():
            saved = (other for other in folder.glob(f"{'[0-9a-f]' * 12}.png"))
            if path.is_symlink() or not any(filecmp.cmp(path, other, shallow=False) for other in saved):
                return str(folder / name)
        write_atomically(path, (folder / name).read_bytes())
        return str(path)


def _models(target: Target) -> tuple[str, ...]:
    assert isinstance(target.judge, ByPicture)
    return target.judge.models
