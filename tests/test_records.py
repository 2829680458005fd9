import json
from dataclasses import dataclass
from types import MappingProxyType

import numpy
import pytest

from firstbad import records
from firstbad.model import Outcome, TestState, Verdict
from firstbad.result import Revert, Tally


@dataclass(frozen=True)
class Either:
    revert: Revert | None = None
    tally: Tally | None = None


def stored(record):
    return records.load(type(record), json.loads(json.dumps(records.dump(record), allow_nan=False)), "record")


def nested(depth):
    value = []
    for _ in range(depth):
        value = [value]
    return value


@pytest.mark.parametrize(
    "record",
    [
        Verdict(Outcome.FAIL, "caf\udce9", {"caf\udce9.py": TestState.FAILED}, ("caf\udce9.py",)),
        Verdict(Outcome.PASS, values=MappingProxyType({"time": numpy.float64(1.5)})),
        Either(tally=Tally(1, 2)),
    ],
)
def test_a_record_comes_back_as_it_was(record):
    assert stored(record) == record


def test_numbers_that_json_lacks_are_stored_as_finite_ones():
    values = {name: float(name) for name in ("nan", "inf", "-inf")}
    assert stored(Verdict(Outcome.PASS, values=values)).values == {"nan": 0, "inf": 1e308, "-inf": -1e308}


def test_unknown_fields_are_passed_over_and_missing_ones_take_their_defaults():
    data = {"outcome": "pass", "later": nested(100_000), "score": float("nan")}
    assert records.load(Verdict, data, "verdict") == Verdict(Outcome.PASS)


@pytest.mark.parametrize(
    "damage",
    [
        {"outcome": "\udce9"},
        {"outcome": nested(100_000)},
        {"failed": "abc"},
        {"values": {"time": True}},
        {"values": {"time": "1"}},
        {"values": {"time": float("inf")}},
    ],
    ids=range(6),
)
def test_a_wrong_type_is_refused(damage):
    with pytest.raises(records.Malformed, match="verdict"):
        records.load(Verdict, {"outcome": "pass", **damage}, "verdict")


def test_fields_that_took_their_defaults_are_stored_too():
    assert records.dump(records.load(Either, {}, "record")) == {"revert": None, "tally": None}
