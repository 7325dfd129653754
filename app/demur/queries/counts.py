"""Counting runs: from rollups where whole hours and days allow, from the runs at the edges."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from typing import Any

import sqlalchemy as sa

from demur.queries.conditions import facet_conditions, resolve_latest, rollup_for, run_conditions
from demur.queries.ranges import TimeRange, group_by_positions, range_number, within
from demur.queries.repeats import count_repeats, mark, pack_each
from demur.queries.time_buckets import RAW, ROLLUP_HOURS, plan_reads
from demur.rules.filters import RunFilters
from demur.rules.instants import END_OF_TIME, EPOCH, to_microseconds
from demur.rules.rates import RETRIEVAL_MISS, Tally, is_retrieval_miss
from demur.rules.vocabulary import Dimension, Outcome, Source, Verdict
from demur.storage.dialect import joined
from demur.storage.store import Tx
from demur.storage.tables import rollups, runs, subtotals

# The period's number, then one value for each column that the count is split by.
Cell = tuple[Any, ...]

_KINDS = (*Outcome, *Verdict, RETRIEVAL_MISS)
_SUMS = [sa.func.sum(subtotals.c[name]) for name in (*_KINDS, "maybe_retrieval_miss", "disputed")]
_MARKS = joined(subtotals.c.marks)
_ITEMS = sa.func.aggregate_strings(sa.cast(runs.c.golden_item_id, sa.String), ",")
_MOST_BOUNDS_IN_SQL = 200


def tally(tx: Tx, filters: RunFilters, *, repeats: bool = True) -> Tally:
    return tally_by(tx, filters, repeats=repeats)[(0,)]


def tally_by(
    tx: Tx,
    filters: RunFilters,
    by: Sequence[str] = (),
    edges: Sequence[datetime] = (EPOCH, END_OF_TIME),
    *,
    repeats: bool = True,
) -> defaultdict[Cell, Tally]:
    """Count by period and by columns. `repeats=False` saves work where no interval is shown."""
    count = _CountQuery(tx, filters, by, edges)
    count.add_all(with_marks=repeats)
    for cell, marks in count.marks.items():
        count.tallies[cell].repeats = count_repeats(bytes(marks))
    return count.tallies


class PeriodTallies:
    """The periods between `edges`, read once. Any that follow one another can then be joined."""

    def __init__(self, tx: Tx, filters: RunFilters, edges: Sequence[datetime]) -> None:
        count = _CountQuery(tx, filters, (), edges)
        count.add_all(with_marks=True)
        self._tallies = [count.tallies[n,] for n in range(len(edges) - 1)]
        self._marks = [count.marks[n,] for n in range(len(edges) - 1)]
        self.counts = [each.counts for each in self._tallies]

    def joined(self, start: int, stop: int) -> Tally:
        total = Tally(repeats=count_repeats(b"".join(self._marks[start:stop])))
        for each in self._tallies[start:stop]:
            for kind, count in each.counts.items():
                total.counts[kind] += count
            total.maybe_retrieval_misses += each.maybe_retrieval_misses
            total.disputed += each.disputed
        return total


def count_by(
    tx: Tx,
    filters: RunFilters,
    by: Sequence[str] = (),
    edges: Sequence[datetime] = (EPOCH, END_OF_TIME),
) -> defaultdict[Cell, int]:
    """As `tally_by`, for when the number of runs is all that is wanted."""
    count = _CountQuery(tx, filters, by, edges)
    table = rollup_for(count.filters, by)
    counts: defaultdict[Cell, int] = defaultdict(int)
    for hours, spans in plan_reads(count.bounds, () if table is None else ROLLUP_HOURS).items():
        source = runs if hours == RAW or table is None else table
        for cell, (number,) in count.read(source, hours, spans, [], [_run_count(source)]):
            counts[cell] += number
    return counts


class _CountQuery:
    def __init__(
        self, tx: Tx, filters: RunFilters, by: Sequence[str], edges: Sequence[datetime]
    ) -> None:
        self._tx, self._by = tx, by
        self.filters = resolve_latest(tx, filters)
        start, end = filters.start or EPOCH, filters.end or END_OF_TIME
        self.bounds = [to_microseconds(min(max(edge, start), end)) for edge in edges]
        self._periods = _periods(self.bounds)
        self.tallies: defaultdict[Cell, Tally] = defaultdict(Tally)
        self.marks: defaultdict[Cell, bytearray] = defaultdict(bytearray)

    def add_all(self, *, with_marks: bool) -> None:
        table = rollup_for(self.filters, self._by)
        for hours, spans in plan_reads(self.bounds, () if table is None else ROLLUP_HOURS).items():
            if hours != RAW and table is subtotals:
                self.add_subtotals(hours, spans, with_marks=with_marks)
            else:
                self.add_by_verdict(hours, spans, with_marks=with_marks and table is not rollups)
        if with_marks and table is rollups and self.tallies:
            self.add_marks()

    def add_subtotals(self, hours: int, spans: Sequence[TimeRange], *, with_marks: bool) -> None:
        columns = [*_SUMS, _MARKS] if with_marks else _SUMS
        for cell, sums in self.read(subtotals, hours, spans, [], columns):
            total = self.tallies[cell]
            for kind, count in zip(_KINDS, sums, strict=False):
                if count:
                    total.counts[kind] += int(count)
            total.maybe_retrieval_misses += int(sums[len(_KINDS)])
            total.disputed += int(sums[len(_KINDS) + 1])
            if with_marks:
                self.marks[cell] += sums[-1] or b""

    def add_by_verdict(self, hours: int, spans: Sequence[TimeRange], *, with_marks: bool) -> None:
        table = runs if hours == RAW else rollups
        keys = table.c["outcome", "verdict", "reason_code", "maybe_retrieval_miss", "disputed"]
        sums = [_run_count(table), _ITEMS if with_marks else sa.null()]
        for cell, row in self.read(table, hours, spans, list(keys), sums):
            outcome, verdict, reason, is_miss, is_disputed, count, items = row
            total = self.tallies[cell]
            total.counts[outcome] += count
            if verdict:
                total.counts[verdict] += count
            if is_retrieval_miss(verdict, reason):
                total.counts[RETRIEVAL_MISS] += count
            total.maybe_retrieval_misses += count * is_miss
            total.disputed += count * is_disputed
            self._mark(cell, outcome, verdict, reason, items)

    def add_marks(self) -> None:
        """The `rollup` table stores no marks, so read them from the runs with a golden item."""
        whole, matched = (self.bounds[0], self.bounds[-1]), runs.c.golden_item_id.is_not(None)
        keys = [runs.c.outcome, runs.c.verdict, runs.c.reason_code]
        for cell, row in self.read(runs, RAW, [whole], keys, [_ITEMS], matched):
            self._mark(cell, *row)

    def _mark(
        self, cell: Cell, outcome: str, verdict: str | None, reason: str | None, items: str | None
    ) -> None:
        if items and (first := mark(0, outcome, verdict, reason)) is not None:
            self.marks[cell] += pack_each(first + int(item) for item in items.split(","))

    def read(
        self,
        table: sa.Table,
        hours: int,
        spans: Sequence[TimeRange],
        keys: Sequence[Any],
        sums: Sequence[Any],
        *conditions: sa.ColumnElement[bool],
    ) -> list[tuple[Cell, Sequence[Any]]]:
        """A row for each cell and combination of keys: the keys, then the sums."""
        if table is runs:
            passes = run_conditions(self._tx, self.filters.replace(start=None, end=None))
        else:
            passes = [*facet_conditions(self._tx, table, self.filters), table.c.hours == hours]
        period, number = self._periods
        if period and hours == 24 and not (self._by or keys):
            # Days are few, and the primary key has them in order, which saves a sort.
            period = [sa.type_coerce(table.c.started_at, sa.BigInteger)]
            number = partial(bisect_right, self.bounds[1:-1])
        groups = [*period, *grouping_columns(table, self._by)]
        query = sa.select(*groups, *keys, *sums).where(*passes, *conditions)
        query = query.where(within("started_at", spans)).group_by(
            *group_by_positions([*groups, *keys])
        )
        names, rest = slice(len(period), len(groups)), slice(len(groups), None)
        return [
            ((number(row[0]) if period else 0, *row[names]), row[rest])
            for row in self._tx.rows(query)
            # With nothing to group by, a sum over no rows is still a row.
            if groups or keys or row[0] is not None
        ]


def _periods(bounds: Sequence[int]) -> tuple[list[sa.ColumnElement[int]], Callable[[int], int]]:
    """The GROUP BY column for the periods, and a function from its value to a period number."""
    if len(bounds) <= 2:
        return [], int
    if len(bounds) <= _MOST_BOUNDS_IN_SQL:
        return [range_number("started_at", bounds)], int
    # SQLite compiles many bounds in quadratic time, so group by slots that no bound cuts.
    inner = bounds[1:-1]
    slot = math.gcd(*inner) or 1
    column = sa.literal_column(f"started_at / {slot:d}", sa.BigInteger)
    return [column], lambda number: bisect_right(inner, number * slot)


def _run_count(table: sa.Table) -> sa.ColumnElement[int]:
    # Postgres gives a sum of big integers as a decimal.
    return sa.func.count() if table is runs else sa.cast(sa.func.sum(table.c.runs), sa.BigInteger)


def grouping_columns(table: sa.Table, by: Sequence[str]) -> list[Any]:
    def column(name: str) -> sa.ColumnElement[Any]:
        if name == Dimension.SOURCE:
            return sa.case((table.c.eval_id == "", Source.LIVE.value), else_=Source.EVAL.value)
        # A facet stores None as "". Turning it back in SQL saves a call for each value.
        return sa.func.nullif(table.c[name], sa.literal_column("''"), type_=sa.String)

    return [column(name).label(f"group_{n}") for n, name in enumerate(by)]
