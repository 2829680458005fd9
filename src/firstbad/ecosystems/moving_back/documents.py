"""Moves packages back in parsed TOML, JSON and YAML, and writes the outcome."""

import json
import re
from collections.abc import Callable, Iterable, Sequence, Set
from datetime import date, time
from typing import Any

from firstbad.ecosystems.moving_back.interface import ChangedFile, Mover
from firstbad.ecosystems.parsing import array, table

NameOf = Callable[[Any], str]  # Of a list's item, or of a table's key and value as a pair.


def manifest_mover(
    file: ChangedFile, load: Callable[[str], Any], dump: Callable[[Any], str], places: str, name_of: NameOf
) -> Mover:
    old, new = load(file.old), load(file.new)

    def rewrite(back: Set[str], _: object) -> str:
        data = restored(old, new, places, back, name_of)
        return file.new if data == new else file.old if data == old else dump(data)

    return Mover(rewrite)


def restored(old: Any, new: Any, places: str, back: Set[str], name_of: NameOf) -> Any:
    """`new` with the entries that `old` has for these packages. `places` are dotted keys, with `*` for any."""
    for place in places.split():
        new = _restored(old, new, place.split("."), lambda entry: name_of(entry) in back, name_of)
    return new


def _restored(
    old: Any, new: Any, keys: Sequence[str], is_back: Callable[[Any], bool], name_of: NameOf
) -> Any:
    if not keys:
        if isinstance(new or old, dict):
            return dict(in_place(table(old).items(), table(new).items(), is_back, name_of))
        return in_place(array(old), array(new), is_back, name_of) if isinstance(new or old, list) else new
    before, after = table(old), dict(table(new))
    for key in list({**after, **before}) if keys[0] == "*" else keys[:1]:
        value = _restored(before.get(key), after.get(key), keys[1:], is_back, name_of)
        if value or (key in after and (key in before or value == after[key])):
            after[key] = value
        else:
            after.pop(key, None)
    return after if after or isinstance(new, dict) else new


def in_place(
    old: Iterable[Any], new: Iterable[Any], is_back: Callable[[Any], bool], name_of: NameOf
) -> list[Any]:
    """An old entry takes the place of the new one, or its own old place if it was removed."""
    waiting: dict[str, list[tuple[int, Any]]] = {}
    for number, entry in enumerate(old):
        if is_back(entry):
            waiting.setdefault(name_of(entry), []).append((number, entry))
    entries = []
    for entry in new:
        entries += [it for _, it in waiting.pop(name_of(entry), ())] if is_back(entry) else [entry]
    for number, entry in sorted((it for left in waiting.values() for it in left), key=lambda it: it[0]):
        entries.insert(number, entry)
    return entries


def json_text(data: Any) -> str:
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"


def toml_text(data: dict[str, Any]) -> str:
    return "\n".join(_toml_lines(data, "")).lstrip() + "\n"


def _toml_lines(data: dict[str, Any], above: str) -> Iterable[str]:
    """Lists of tables at the top get headers, as in every lock file."""
    tables = {
        key: value
        for key, value in data.items()
        if isinstance(value, dict) or (not above and array(value) and all(map(table, value)))
    }
    yield from (f"{_key(key)} = {_inline(value)}" for key, value in data.items() if key not in tables)
    for key, value in tables.items():
        name = above + _key(key)
        for each in array(value) or [value]:
            yield f"\n[[{name}]]" if isinstance(value, list) else f"\n[{name}]"
            yield from _toml_lines(each, f"{name}.")


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _inline(key)


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_key(key)} = {_inline(each)}" for key, each in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline, value)) + "]"
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, float):
        return repr(value)
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
