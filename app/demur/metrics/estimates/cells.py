"""Sorting runs into the periods and groups of a table."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from operator import itemgetter
from typing import Any, Generic, TypeVar

import sqlalchemy as sa

from demur.queries.counts import Cell
from demur.queries.ranges import TimeRange, merged
from demur.rules.filters import RunFilters
from demur.rules.instants import END_OF_TIME, EPOCH, to_microseconds
from demur.rules.vocabulary import DIMENSION_COLUMNS, Dimension, Source
from demur.storage.tables import runs

Key = TypeVar("Key")
Value = TypeVar("Value")

DIMENSION_VALUES = [sa.type_coerce(runs.c[name], sa.String) for name in DIMENSION_COLUMNS]


class Cells:
    """The periods between `edges`, within the filters' range, each split by the columns `by`."""

    def __init__(self, filters: RunFilters, by: Sequence[str], edges: Sequence[datetime]) -> None:
        start, end = filters.start or EPOCH, filters.end or END_OF_TIME
        self.bounds = [to_microseconds(min(max(edge, start), end)) for edge in edges]
        self.by = tuple(by)

    def spans(self, cells: Iterable[Cell]) -> tuple[TimeRange, ...]:
        numbers = sorted({cell[0] for cell in cells})
        return tuple(merged((self.bounds[n], self.bounds[n + 1]) for n in numbers))


class RunsByTime(Generic[Key, Value]):
    """Runs in order of time, so that a period's runs are a slice and are not visited one by one.

    Each is given as its time, a key, a value, and a row that ends with `DIMENSION_VALUES`.
    """

    def __init__(self, found: Iterable[tuple[int, Key, Value, Sequence[Any]]]) -> None:
        self._runs = sorted(found, key=itemgetter(0))
        self._groups: dict[tuple[str, ...], list[tuple[Cell, Key, list[int], list[Value]]]] = {}

    def split(self, cells: Cells) -> Iterator[tuple[Cell, Key, list[Value]]]:
        """The values of the runs that share a cell and a key."""
        if cells.by not in self._groups:
            self._groups[cells.by] = self._group(cells.by)
        for group, key, times, values in self._groups[cells.by]:
            start = bisect_left(times, cells.bounds[0])
            while start < len(times) and times[start] < cells.bounds[-1]:
                period = bisect_right(cells.bounds, times[start]) - 1
                stop = bisect_left(times, cells.bounds[period + 1])
                yield (period, *group), key, values[start:stop]
                start = stop

    def _group(self, by: tuple[str, ...]) -> list[tuple[Cell, Key, list[int], list[Value]]]:
        columns = [Dimension.EVAL_ID if name == Dimension.SOURCE else name for name in by]
        places = [DIMENSION_COLUMNS.index(name) - len(DIMENSION_COLUMNS) for name in columns]
        stored = itemgetter(*places) if places else lambda row: None
        alike = defaultdict(list)
        for run in self._runs:
            alike[run[1], stored(run[3])].append(run)
        return [
            (
                tuple(_group_name(name, its[0][3][n]) for name, n in zip(by, places, strict=True)),
                key,
                [run[0] for run in its],
                [run[2] for run in its],
            )
            for (key, _), its in alike.items()
        ]


def _group_name(column: str, value: str) -> str | None:
    if column == Dimension.SOURCE:
        return Source.EVAL if value else Source.LIVE
    return value or None
