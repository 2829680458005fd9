"""From a record of how to judge, to the judge. The search and the predicate both come through here."""

from pathlib import Path

from firstbad.git.repo import Repo
from firstbad.judges.settings import ByNumber, ByTests, JudgeSettings
from firstbad.judges.tests import TestJudge
from firstbad.judges.tests.fix import FixJudge
from firstbad.model import Failure
from firstbad.sandbox.interfaces import Judge


def make_judge(settings: JudgeSettings, failure: Failure, repo: Repo, out: Path) -> Judge:
    if isinstance(settings, ByTests):
        kind = FixJudge if settings.find_fix else TestJudge
        return kind(repo, settings.ids_at, failure, settings.narrow, settings.stop_early)
    if isinstance(settings, ByNumber):
        from firstbad.judges.metric import MetricJudge  # Its patterns are slow to compile.

        return MetricJudge(settings)
    from firstbad.judges.picture import PictureJudge  # numpy is slow to load, and Pillow is an extra.

    return PictureJudge(settings, out)
