"""Which lines of which run the answer quotes."""

from collections.abc import Sequence

from firstbad.conclusions import Conclusion, Found, UntestableEnd
from firstbad.hunt.runs.session import Session


def excerpt_for(session: Session, bad: str, conclusion: Conclusion, tests: Sequence[str]) -> str:
    own = conclusion.proof.excerpt if isinstance(conclusion, Found | UntestableEnd) else ""
    return own or next(filter(None, (seen.verdict.excerpt for seen in session.runs_at(bad))), "")
