"""The language's values, which are JSON's, and how they convert and compare."""

import math
import re
from collections.abc import Mapping
from typing import Any

from firstbad.errors import FirstbadError
from firstbad.report.errors.expressions import ExpressionFault

MAX_TEXT = 512 * 1024  # GitHub allows a megabyte, at two bytes a character.
MARK = re.compile("\ue000([A-Za-z0-9_]+)\ue001")  # Stands for a value that is pending.
_DECIMAL = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|[-+]?Infinity")
_OTHER_BASE = re.compile(r"0x[0-9a-fA-F]{1,64}|0o[0-7]{1,64}")


class ExpressionError(FirstbadError):
    def __init__(self, fault: ExpressionFault, **values: object) -> None:
        super().__init__(fault.words(**values))


class Untrusted(str):
    """Text that the workflow's author did not write, such as a commit message. It is never shell."""


class Filtered(list[Any]):
    """What `.*` yields: a further index applies to each item."""


class ExactNames(dict[str, Any]):
    """An object whose names keep their case, as variables do."""


def untrusted(value: Any) -> Any:
    """A copy of the value with all of its text marked."""
    if isinstance(value, str):
        return Untrusted(value)
    if isinstance(value, Mapping):
        return {name: untrusted(item) for name, item in value.items()}
    return [untrusted(item) for item in value] if isinstance(value, list | tuple) else value


def holds_untrusted(value: Any) -> bool:
    if isinstance(value, Mapping):
        return any(map(holds_untrusted, value.values()))
    return any(map(holds_untrusted, value)) if isinstance(value, list) else isinstance(value, Untrusted)


def check_length(length: int) -> None:
    if length > MAX_TEXT:
        raise ExpressionError(ExpressionFault.RESULT_TOO_LONG, limit=MAX_TEXT)


def read_number(text: str) -> float:
    if _DECIMAL.fullmatch(text):
        return float(text)
    return float(int(text, 0)) if _OTHER_BASE.fullmatch(text) else math.nan


def is_primitive(value: Any) -> bool:
    return not isinstance(value, list | Mapping)


def truthy(value: Any) -> bool:
    if isinstance(value, float) and math.isnan(value):
        return False
    return bool(value) or not is_primitive(value)


def to_number(value: Any) -> float:
    if isinstance(value, str):
        return read_number(value.strip() or "0")
    return float(value or 0) if is_primitive(value) else math.nan


def to_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if not is_primitive(value):
        return "Array" if isinstance(value, list) else "Object"
    if math.isfinite(value):
        return f"{value:.15G}" if value else "0"
    return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"


def fold(text: str) -> str:
    """Upper case, letter for letter: `ß` does not become `SS`, nor does a dotless `ı` become `I`."""
    if text.isascii():
        return text.upper()
    return "".join(c if c == "ı" or len(c.upper()) > 1 else c.upper() for c in text)


def comparable(left: Any, right: Any) -> tuple[Any, Any]:
    if isinstance(left, str) and isinstance(right, str):
        return fold(left), fold(right)
    return to_number(left), to_number(right)


def equal(left: Any, right: Any) -> bool:
    if not is_primitive(left):
        return left is right
    one, other = comparable(left, right)
    return bool(one == other)


def member(mapping: Mapping[str, Any], name: str, default: Any = None) -> Any:
    if name in mapping or isinstance(mapping, ExactNames):
        return mapping.get(name, default)
    wanted = fold(name)
    found = next((key for key in mapping if fold(key) == wanted), None)
    return mapping.get(name, default) if found is None else mapping[found]
