"""The bad end's benchmarks set the units and the directions in which every run's numbers are compared."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from firstbad.judges import units
from firstbad.judges.benchmarks import in_units_of, name_and_unit
from firstbad.model import Observation, Verdict
from firstbad.report.messages import numbers as messages
from firstbad.report.messages.numbers import Rows
from firstbad.request import Options


class BenchmarkRows:
    def __init__(self, at_bad: Verdict, options: Options) -> None:
        self._keys, self._said, self._options = at_bad.values.keys(), at_bad.higher_is_better, options

    def higher_is_better(self, key: str) -> bool:
        return self._options.higher_is_better if self.follows_option(key) else bool(self._own_direction(key))

    def follows_option(self, key: str) -> bool:
        return self._own_direction(key) is None or self._only_costs

    @cached_property
    def limit_is_a_floor(self) -> bool:
        """One threshold cannot be both a floor and a ceiling. Among rows of both kinds, the option chooses."""
        directions = set(map(self.higher_is_better, self._keys))
        return directions.pop() if len(directions) == 1 else self._options.higher_is_better

    def values(self, seen: Observation) -> dict[str, float]:
        values = in_units_of(self._keys, seen.verdict.values)
        return {key: value for key, value in values.items() if self._is_compared(key)}

    def notes(self, runs: Sequence[Observation], good: str | None, bad: str) -> Iterator[str]:
        """Every row that was not compared all the way, and every direction that the user did not give."""
        readings = [(seen.sha, self.values(seen)) for seen in runs if seen.verdict.values]
        before, after = (
            {key: None for sha, read in readings if sha == end for key in read} for end in (good, bad)
        )
        lost, new = [key for key in before if key not in after], [key for key in after if key not in before]
        changed = set(_names(lost)) & set(_names(new))
        common = [key for key in after if key in before]
        rows = {
            Rows.HIGHER_IS_BETTER: [
                key for key in after if self.higher_is_better(key) and not self._options.higher_is_better
            ],
            Rows.LOWER_IS_BETTER: [
                key for key in after if self._options.higher_is_better and not self.higher_is_better(key)
            ],
            Rows.OTHER_SIDE_OF_THRESHOLD: [key for key in self._keys if not self._is_compared(key)],
            Rows.OTHER_UNIT: [key for key in (*lost, *new) if name_and_unit(key)[0] in changed],
            Rows.ONLY_AT_GOOD: [key for key in lost if name_and_unit(key)[0] not in changed],
            Rows.ONLY_AT_BAD: [key for key in new if before and name_and_unit(key)[0] not in changed],
            Rows.SOMETIMES_MISSING: [key for key in common if any(key not in read for _, read in readings)],
        }
        yield from (
            messages.about(kind, list(map(name_and_unit, keys))) for kind, keys in rows.items() if keys
        )
        yield from (sentence for seen in runs if seen.sha in (good, bad) for sentence in seen.verdict.unread)

    def _own_direction(self, key: str) -> bool | None:
        return self._said.get(key, units.parse(name_and_unit(key)[1]).higher_is_better)

    @cached_property
    def _only_costs(self) -> bool:
        """With nothing but times and sizes, `--higher-is-better` can only be meant for them."""
        return all(self._own_direction(key) is False for key in self._keys)

    def _is_compared(self, key: str) -> bool:
        return self._options.threshold is None or self.higher_is_better(key) == self.limit_is_a_floor


def _names(keys: Iterable[str]) -> Iterator[str]:
    return (name_and_unit(key)[0] for key in keys)
