"""Writes an answer into the output folder."""

import json
from pathlib import Path

from firstbad.folders import write_atomically
from firstbad.hunt.session import Session
from firstbad.judges.settings import ByTests
from firstbad.predicate import script as predicate
from firstbad.report import html, markdown
from firstbad.report.result_json import to_json
from firstbad.result import Result

RESULT_FILE = "result.json"


def store_result(session: Session, result: Result) -> Result:
    if result.predicate:
        settings = session.settings or ByTests(session.bad, session.narrowed and not session.options.flaky)
        predicate.write(
            session.out,
            session.request,
            session.executor,
            session.runner.overlay,
            session.failure,
            settings,
            session.repeats,
        )
    _replace(session.out / "report.html", html.render(result))
    write_result(result, session.out)
    return result


def write_result(result: Result, out: Path) -> None:
    """The parts that read no file which the result names, so it may be one that tested code wrote."""
    out.mkdir(parents=True, exist_ok=True)
    _replace(out / "report.md", markdown.render(result))
    _replace(out / RESULT_FILE, json.dumps(to_json(result), indent=2) + "\n")


def _replace(path: Path, text: str) -> None:
    write_atomically(path, text.encode(errors="replace"))
