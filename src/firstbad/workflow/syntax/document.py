"""Reads YAML as GitHub does: version 1.2's core types, anchors, and text for every key."""

import codecs
import math
import re
from typing import Any

import yaml

from firstbad.errors import FirstbadError
from firstbad.workflow.expressions.values import read_number

MAX_BYTES = 1024 * 1024
MAX_VALUES = 100_000
MAX_CHARACTERS = 8 * MAX_BYTES
MAX_NESTING = 50

_WORDS: dict[str, Any] = {
    spelling: value
    for word, value in {
        "": None, "~": None, "null": None, "true": True, "false": False,
        ".inf": math.inf, "+.inf": math.inf, "-.inf": -math.inf, ".nan": math.nan,
    }.items()
    for spelling in (word, word.upper(), word.title(), word.replace("nan", "NaN"))
}  # fmt: skip
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def decode(data: bytes) -> str:
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8-sig")
    if encoding == "utf-8-sig" and b"\0" in data[:2]:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def load_document(data: bytes, path: str) -> Any:
    """The file's one document. Aliases share their objects, so copy before changing anything."""
    if len(data) > MAX_BYTES:
        raise FirstbadError(
            f"{path} is past the workflow size limit of 1 MiB.", "Split it, or give a command."
        )
    builder = _Builder(path)
    try:
        for event in yaml.parse(decode(data), Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            builder.add(event)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or getattr(error, "reason", "unreadable text")
        place = f"{path}, line {mark.line + 1}," if mark else path
        raise FirstbadError(f"{place} is not valid YAML: {problem}.", "Mend the file.") from None
    documents = [document for document in builder.open[0].items if document is not None]
    if len(documents) > 1:
        raise FirstbadError(f"{path} holds several YAML documents.", "Keep one of them.")
    return documents[0] if documents else None


def _scalar(event: Any) -> Any:
    text: str = event.value
    if event.style or event.tag in ("!", "tag:yaml.org,2002:str"):
        return text
    if text in _WORDS:
        return _WORDS[text]
    if re.fullmatch(r"[-+]?[0-9]{1,15}", text):
        return int(text)
    number = read_number(text)
    return number if math.isfinite(number) else text


class _Part:
    """A value, with the size that it would have if its aliases were written out."""

    def __init__(self, start: Any = None) -> None:
        self.start = start
        self.items: list[Any] = []
        self.value: Any = None
        self.values, self.characters, self.depth = 1, 0, 0

    @property
    def awaits_key(self) -> bool:
        return isinstance(self.start, yaml.MappingStartEvent) and len(self.items) % 2 == 0


class _Builder:
    """Builds from parser events, so that a limit stops the work at once and nothing recurses."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.open = [_Part()]
        self.anchors: dict[str, _Part] = {}
        self.values = self.characters = self.line = 0

    def add(self, event: Any) -> None:
        self.line = event.start_mark.line + 1
        if isinstance(event, yaml.CollectionStartEvent):
            self.open.append(_Part(event))
            self.count(self.open[-1])
        elif isinstance(event, yaml.CollectionEndEvent):
            part = self.open.pop()
            self.line = part.start.start_mark.line + 1
            part.value = self.mapping(part.items) if part.awaits_key else part.items
            self.place(part, part.start.anchor)
        elif isinstance(event, yaml.ScalarEvent):
            part = _Part()
            part.value = event.value if self.open[-1].awaits_key else _scalar(event)
            part.characters = len(event.value)
            self.count(part)
            self.place(part, event.anchor)
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self.error(f"uses the alias `*{event.anchor}` before its anchor ends")
            self.count(self.anchors[event.anchor])
            self.place(self.anchors[event.anchor], None)

    def count(self, part: _Part) -> None:
        self.values += part.values
        self.characters += part.characters
        if self.values > MAX_VALUES or self.characters > MAX_CHARACTERS:
            raise self.error(f"passes the alias expansion limit of {MAX_VALUES:,} values or 8 MiB of text")
        if len(self.open) + part.depth > MAX_NESTING:
            raise self.error(f"passes the nesting limit of {MAX_NESTING} levels")

    def place(self, part: _Part, anchor: str | None) -> None:
        if anchor:
            self.anchors[anchor] = part
        owner = self.open[-1]
        owner.items.append(part.value)
        owner.values += part.values
        owner.characters += part.characters
        owner.depth = max(owner.depth, part.depth + 1)

    def mapping(self, items: list[Any]) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in zip(items[::2], items[1::2], strict=True):
            sources = value if isinstance(value, list) else [value]
            if key == "<<" and all(isinstance(source, dict) for source in sources):
                merged |= {name: item for source in reversed(sources) for name, item in source.items()}
            elif not isinstance(key, str):
                raise self.error("has a key that is not text")
            elif key in own:
                raise self.error(f"starts a mapping that has the key `{key[:60]}` twice")
            else:
                own[key] = value
        return merged | own

    def error(self, cause: str) -> FirstbadError:
        return FirstbadError(f"{self.path}, line {self.line}, {cause}.", "Mend the file, or give a command.")
