"""Lenient reading of the formats that several package managers share."""

import json
import re
from collections.abc import Callable
from typing import Any

from firstbad.ecosystems.interface import Versions
from firstbad.text import decode

_JSON_EXTRAS = re.compile(r'("(?>(?:[^"\\\n]|\\.)*)"?)|//[^\n]*|/\*.*?(?:\*/|\Z)|,(?=\s*+[}\]])', re.DOTALL)


def text_of(content: bytes) -> str:
    """With line feeds alone, as patterns expect."""
    return decode(content).replace("\r\n", "\n").replace("\r", "\n")


def loose_json(text: str) -> Any:
    """JSON that may have comments and trailing commas. None when it is not even that."""
    for _ in range(3):  # A comment may stand between a trailing comma and its bracket.
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            text = _JSON_EXTRAS.sub(lambda found: found[1] or "", text)
    return None


def json_object(text: str) -> dict[str, Any]:
    if not isinstance(data := loose_json(text), dict):
        raise ValueError
    return data


def table(data: Any, *keys: str) -> dict[str, Any]:
    """The mapping under these keys of a parsed file; empty when anything else is there."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def array(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def constraints(listed: dict[str, Any]) -> Versions:
    """Of `name = "1.0"` and `name = {version = "1.0"}`."""
    for name, wanted in listed.items():
        details = table(wanted)
        yield name, wanted if isinstance(wanted, str) else details.get("version", details.get("rev"))


def toml_lock(text: str) -> Versions:
    # These files run to megabytes, and a generator wrote them: no need for a slow, full parse.
    for entry in re.split(r"(?m)^\[\[packages?\]\]", text)[1:]:
        name, version = (re.search(rf'(?m)^{key}\s*=\s*"([^"\n]*)"', entry) for key in ("name", "version"))
        if name and version:
            yield name[1], version[1]


def matches(pattern: str) -> Callable[[str], Versions]:
    """A reader that takes the pattern's two groups for a package and its version."""
    return lambda text: re.findall(pattern, text, re.MULTILINE)
