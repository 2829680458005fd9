"""Renderers of a result: terminal, Markdown, HTML and JSON. Pure."""
