"""A result as `report.html`."""

from firstbad.report.html.page import render

__all__ = ["render"]
