"""Judges a run by the tests that failed at the bad end, or by its exit code when none are named."""

from firstbad.judges.tests.judge import TestJudge

__all__ = ["TestJudge"]
