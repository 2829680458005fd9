"""Frozen dataclasses to JSON values and back, checking every type on the way in."""

import dataclasses
import math
import types
import typing
from collections.abc import Mapping
from enum import Enum
from functools import cache
from typing import Any, Literal, TypeVar

T = TypeVar("T")


class Malformed(ValueError):
    pass


def dump(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        return {field.name: dump(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, Mapping):
        return {dump(key): dump(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [dump(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return 0.0 if math.isnan(value) else math.copysign(1e308, value)  # JSON has neither.
    return value


def load(kind: type[T], data: object, where: str) -> T:
    """Unknown fields are passed over and missing ones take their defaults, so formats can grow."""
    return typing.cast(T, _load(kind, data, where))


@cache
def _field_types(kind: type) -> dict[str, Any]:
    return typing.get_type_hints(kind)


def _load(kind: Any, data: Any, where: str) -> Any:
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        return None if data is None and type(None) in parts else _load(parts[0], data, where)
    if origin is Literal and data in parts:
        return data
    if origin is tuple and isinstance(data, list) and (parts[-1] is ... or len(parts) == len(data)):
        return tuple(_load(parts[0], item, where) for item in data)
    if origin is Mapping and isinstance(data, dict):
        return {key: _load(parts[1], item, where) for key, item in data.items()}
    if origin is None:
        try:
            return _load_plain(kind, data, where)
        except Malformed:
            raise
        except (TypeError, ValueError, OverflowError):
            pass
    raise Malformed(f"{where} is missing something or has the wrong type")


def _load_plain(kind: Any, data: Any, where: str) -> Any:
    if isinstance(kind, type) and dataclasses.is_dataclass(kind) and isinstance(data, dict):
        known = _field_types(kind).items()
        return kind(
            **{name: _load(part, data[name], f"{where}.{name}") for name, part in known if name in data}
        )
    if issubclass(kind, Enum):
        return kind(data)
    if kind is float and type(data) in (int, float) and math.isfinite(data):
        return float(data)
    if kind is not float and type(data) is kind:
        return data
    raise TypeError
