"""What a unit says of its number: how it converts, and whether more is better."""

import re
from dataclasses import dataclass
from functools import lru_cache

_SECONDS = {
    r"ps|picoseconds?": 1e-12,
    r"ns(ecs?)?|nanos(econds?)?": 1e-9,
    r"us(ecs?)?|micros(econds?)?": 1e-6,
    r"ms(ecs?)?|millis(ec(ond)?s?)?": 1e-3,
    r"s(ec(ond)?s?)?": 1.0,
    r"min(ute)?s?": 60.0,
    r"h(rs?|ours?)?": 3600.0,
}
_PREFIXES = "kmgt"
_SIZE = re.compile(r"(?:([kmgt])(i|[iem]bi|ilo|ega|iga|era)?)? ?(b|bytes?|bits?)")
_COUNT = re.compile(r"(?:([kmg]) ?)?(op|iter|req|elem|item|msg|row|flop)(?:eration|ation|uest|ent)?s?")
_SHORT_RATES = {
    r"([kmgt]?)bps": r"\1bit/s",
    r"([kmg]?)hz": r"\1op/s",
    r"([kmg]?)flops": r"\1flop/s",
    r"rps": "req/s",
    r"([fqt]ps|iops|throughput)": r"\1/s",
}
_COSTS = re.compile(r"err|fail|fault|miss|alloc|drop|retr|timeout|gc\b")  # Fewer a second are better.
_RUN = ("op", "it", "call", "run", "loop")


@dataclass(frozen=True)
class Unit:
    kind: str  # Units of one kind convert into each other.
    factor: float
    higher_is_better: bool | None  # None when the unit does not say.


@lru_cache(256)
def parse(text: str) -> Unit:
    plain = re.sub(r"[µμ]", "u", text).lower().strip()
    for short, long in _SHORT_RATES.items():
        plain = re.sub(f"^{short}$", long, plain)
    (top, factor), *below = map(_part, re.split(r" ?/ ?|(?:^|[ _])per[ _]", plain, maxsplit=1))
    if not below:
        return Unit(top, factor, False if top in ("s", "b") else None)
    bottom, divisor = below[0]
    if bottom == "s" and top != "s":
        return Unit(f"{top}/s", factor / divisor, None if _COSTS.search(top) else True)
    is_cost = top in ("s", "b") or _COSTS.search(top)
    return Unit(top if bottom in _RUN else f"{top}/{bottom}", factor / divisor, False if is_cost else None)


def convert(value: float, unit: str, wanted: str) -> float | None:
    have, want = parse(unit), parse(wanted)
    # Rounded, so that 0.9 s is exactly 900 ms.
    return float(f"{value * have.factor / want.factor:.14g}") if have.kind == want.kind else None


def _part(word: str) -> tuple[str, float]:
    for pattern, seconds in _SECONDS.items():
        if re.fullmatch(pattern, word):
            return "s", seconds
    if size := _SIZE.fullmatch(word):
        base = 1024.0 if (size[2] or "").endswith("i") else 1000.0
        return "b", base ** _power(size[1]) / (8 if size[3].startswith("bit") else 1)
    if count := _COUNT.fullmatch(word):
        return "op" if count[2] == "iter" else count[2], 1000.0 ** _power(count[1])
    return word, 1.0


def _power(prefix: str | None) -> int:
    return _PREFIXES.index(prefix) + 1 if prefix else 0
