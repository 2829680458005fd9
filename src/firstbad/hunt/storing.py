"""Writes a result into the output folder."""

import json
from pathlib import Path

from firstbad.folders import write_atomically
from firstbad.hunt.runs.output import HTML_FILE, MARKDOWN_FILE, RESULT_FILE
from firstbad.report import html, markdown
from firstbad.report.result_json import to_json
from firstbad.result import Result

__all__ = ["RESULT_FILE", "write_result"]


def write_result(result: Result, out: Path, with_page: bool = False) -> None:
    """The page reads the pictures that the result names, so it is not for one that tested code may have written."""
    out.mkdir(parents=True, exist_ok=True)
    files = {HTML_FILE: html.render(result)} if with_page else {}
    files |= {
        MARKDOWN_FILE: markdown.render(result),
        RESULT_FILE: json.dumps(to_json(result), indent=2) + "\n",
    }
    for name, text in files.items():
        write_atomically(out / name, text.encode(errors="replace"))
