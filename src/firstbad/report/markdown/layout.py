"""Markdown's larger shapes. What goes into them is already safe."""

from collections.abc import Iterable, Sequence

from firstbad.model import counted
from firstbad.report import safe


def paragraphs(*parts: str) -> str:
    return "\n\n".join(part for part in parts if part)


def lines(*parts: str) -> str:
    """For parts that need no empty line between them, such as a paragraph and a fenced block."""
    return "\n".join(part for part in parts if part)


def section(title: str, *parts: str) -> str:
    body = paragraphs(*parts)
    return body and f"#### {title}\n\n{body}"


def folded(title: str, body: str) -> str:
    """`title` is HTML, so it takes our own words only."""
    return body and f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items if item)


def table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Columns with nothing in them are left out."""
    used = [column for column in range(len(head)) if any(row[column] for row in rows)]
    written = (head, ["---"] * len(head), *rows) if used else ()
    return "\n".join(f"| {' | '.join(safe.cell(line[column]) for column in used)} |" for line in written)


def duration(seconds: float) -> str:
    if seconds < 59.5:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def left_out(count: int, noun: str) -> str:
    return f"`result.json` has {counted(count, f'more {noun}')}." if count > 0 else ""
