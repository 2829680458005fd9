"""A result as a comment, a step summary or `report.md`."""

from firstbad.report.markdown.comment import mark_fixed, notice, render, title
from firstbad.report.markdown.context import Context

__all__ = ["Context", "mark_fixed", "notice", "render", "title"]
