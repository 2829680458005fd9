"""Frozen dataclasses to JSON values and back, checking every type on the way in.

msgspec only checks and builds. Its codec refuses the lone surrogates of file names that are not UTF-8, and
leaves out the fields of a loaded dataclass that took their defaults.
"""

import dataclasses
import json
from collections.abc import Mapping
from enum import Enum
from typing import Any, TypeVar

import msgspec

T = TypeVar("T")

_FINITE = {"NaN": 0.0, "Infinity": 1e308, "-Infinity": -1e308}  # JSON has none of the three.


class Malformed(ValueError):
    pass


def dump(value: Any) -> Any:
    return json.loads(json.dumps(value, default=_plain), parse_constant=_FINITE.get)


def load(kind: type[T], data: object, where: str) -> T:
    """Unknown fields are passed over and missing ones take their defaults, so formats can grow."""
    try:
        record = msgspec.convert(data, kind)
        json.dumps(record, default=_plain, allow_nan=False)  # msgspec lets any float through.
    except (msgspec.ValidationError, ValueError, RecursionError) as error:
        raise Malformed(f"{where}: {error}") from None
    return record


def _plain(value: Any) -> Any:
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, Mapping):
        return dict(value)
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
