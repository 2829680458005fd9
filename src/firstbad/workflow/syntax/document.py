"""Reads YAML as GitHub does: version 1.2's core types, anchors, and text for every key."""

import math
import re
from typing import Any

import yaml

from firstbad.errors import FirstbadError
from firstbad.report.errors.workflows import WorkflowFault, not_yaml
from firstbad.text import decode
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


def load_document(data: bytes, path: str) -> Any:
    """The file's one document. Aliases share their objects, so copy before changing anything."""
    if len(data) > MAX_BYTES:
        raise WorkflowFault.TOO_LARGE.error(path=path)
    builder = _YamlBuilder(path)
    try:
        for event in yaml.parse(decode(data), Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            builder.add(event)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or getattr(error, "reason", None)
        raise not_yaml(path, mark and mark.line + 1, problem) from None
    documents = [document for document in builder.open[0].items if document is not None]
    if len(documents) > 1:
        raise WorkflowFault.SEVERAL_DOCUMENTS.error(path=path)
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


class _YamlNode:
    """A value, with the size that it would have if its aliases were written out."""

    def __init__(self, start: Any = None) -> None:
        self.start = start
        self.items: list[Any] = []
        self.value: Any = None
        self.values, self.characters, self.depth = 1, 0, 0

    @property
    def awaits_key(self) -> bool:
        return isinstance(self.start, yaml.MappingStartEvent) and len(self.items) % 2 == 0


class _YamlBuilder:
    """Builds from parser events, so that a limit stops the work at once and nothing recurses."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.open = [_YamlNode()]
        self.anchors: dict[str, _YamlNode] = {}
        self.values = self.characters = self.line = 0

    def add(self, event: Any) -> None:
        self.line = event.start_mark.line + 1
        if isinstance(event, yaml.CollectionStartEvent):
            self.open.append(_YamlNode(event))
            self.count(self.open[-1])
        elif isinstance(event, yaml.CollectionEndEvent):
            node = self.open.pop()
            self.line = node.start.start_mark.line + 1
            node.value = self.mapping(node.items) if node.awaits_key else node.items
            self.append(node, node.start.anchor)
        elif isinstance(event, yaml.ScalarEvent):
            node = _YamlNode()
            node.value = event.value if self.open[-1].awaits_key else _scalar(event)
            node.characters = len(event.value)
            self.count(node)
            self.append(node, event.anchor)
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self.error(WorkflowFault.EARLY_ALIAS, name=event.anchor)
            self.count(self.anchors[event.anchor])
            self.append(self.anchors[event.anchor], None)

    def count(self, node: _YamlNode) -> None:
        self.values += node.values
        self.characters += node.characters
        if self.values > MAX_VALUES or self.characters > MAX_CHARACTERS:
            raise self.error(WorkflowFault.ALIAS_LIMIT, limit=MAX_VALUES)
        if len(self.open) + node.depth > MAX_NESTING:
            raise self.error(WorkflowFault.NESTING_LIMIT, limit=MAX_NESTING)

    def append(self, node: _YamlNode, anchor: str | None) -> None:
        if anchor:
            self.anchors[anchor] = node
        owner = self.open[-1]
        owner.items.append(node.value)
        owner.values += node.values
        owner.characters += node.characters
        owner.depth = max(owner.depth, node.depth + 1)

    def mapping(self, items: list[Any]) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in zip(items[::2], items[1::2], strict=True):
            sources = value if isinstance(value, list) else [value]
            if key == "<<" and all(isinstance(source, dict) for source in sources):
                merged |= {name: item for source in reversed(sources) for name, item in source.items()}
            elif not isinstance(key, str):
                raise self.error(WorkflowFault.KEY_NOT_TEXT)
            elif key in own:
                raise self.error(WorkflowFault.KEY_TWICE, key=key)
            else:
                own[key] = value
        return merged | own

    def error(self, fault: WorkflowFault, **values: object) -> FirstbadError:
        return fault.error(path=self.path, line=self.line, **values)
