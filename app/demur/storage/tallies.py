"""Counting runs: from rollups where whole hours and days allow, from the runs at the edges."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from demur.rules.filters import RunFilters
from demur.rules.instants import END_OF_TIME, EPOCH, to_microseconds
from demur.rules.rates import Tally
from demur.rules.repeats import count_repeats, mark, pack_each
from demur.rules.vocabulary import Dimension, Outcome, Source, Verdict
from demur.storage.dialect import joined
from demur.storage.grains import RAW, ROLLUP_HOURS, plan
from demur.storage.ranges import Span, positions, range_number, within
from demur.storage.selection import (
    facet_conditions,
    resolve_latest,
    rollup_for,
    run_conditions,
)
from demur.storage.store import Tx
from demur.storage.tables import rollups, runs, subtotals

# The period's number, then one value for each column that the count is split by.
Cell = tuple[Any, ...]

_KINDS = (*Outcome, *Verdict)
_SUMS = [sa.func.sum(subtotals.c[name]) for name in (*_KINDS, "maybe_retrieval_miss", "disputed")]
_MARKS = joined(subtotals.c.marks)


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
    count = _Count(tx, filters, by, edges)
    table = rollup_for(count.filters, by)
    without_marks: list[Span] = []
    for hours, spans in plan(count.bounds, () if table is None else ROLLUP_HOURS).items():
        if hours != RAW and table is subtotals:
            count.add_subtotals(hours, spans, with_marks=repeats)
        else:
            count.add_standings(hours, spans)
            without_marks += spans
    if repeats and without_marks and count.tallies:
        count.add_marks(without_marks if table is subtotals else [count.span])
    for cell, marks in count.marks.items():
        count.tallies[cell].repeats = count_repeats(marks)
    return count.tallies


def count_by(
    tx: Tx,
    filters: RunFilters,
    by: Sequence[str] = (),
    edges: Sequence[datetime] = (EPOCH, END_OF_TIME),
) -> defaultdict[Cell, int]:
    """As `tally_by`, for when the number of runs is all that is wanted."""
    count = _Count(tx, filters, by, edges)
    table = rollup_for(count.filters, by)
    counts: defaultdict[Cell, int] = defaultdict(int)
    for hours, spans in plan(count.bounds, () if table is None else ROLLUP_HOURS).items():
        source = runs if hours == RAW or table is None else table
        for cell, (number,) in count.read(source, hours, spans, [], [_number(source)]):
            counts[cell] += int(number)
    return counts


class _Count:
    def __init__(
        self, tx: Tx, filters: RunFilters, by: Sequence[str], edges: Sequence[datetime]
    ) -> None:
        self._tx, self._by = tx, by
        self.filters = resolve_latest(tx, filters)
        start, end = filters.start or EPOCH, filters.end or END_OF_TIME
        self.bounds = [to_microseconds(min(max(edge, start), end)) for edge in edges]
        self.span = (self.bounds[0], self.bounds[-1])
        self.tallies: defaultdict[Cell, Tally] = defaultdict(Tally)
        self.marks: defaultdict[Cell, bytes] = defaultdict(bytes)

    def add_subtotals(self, hours: int, spans: Sequence[Span], *, with_marks: bool) -> None:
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

    def add_standings(self, hours: int, spans: Sequence[Span]) -> None:
        table = runs if hours == RAW else rollups
        keys = table.c["outcome", "verdict", "maybe_retrieval_miss", "disputed"]
        for cell, row in self.read(table, hours, spans, keys, [_number(table)]):
            (outcome, verdict, is_miss, is_disputed), count = row[:-1], int(row[-1])
            total = self.tallies[cell]
            total.counts[outcome] += count
            if verdict:
                total.counts[verdict] += count
            total.maybe_retrieval_misses += count * is_miss
            total.disputed += count * is_disputed

    def add_marks(self, spans: Sequence[Span]) -> None:
        """From the matched runs themselves."""
        items = sa.func.aggregate_strings(sa.cast(runs.c.golden_item_id, sa.String), ",")
        matched = runs.c.golden_item_id.is_not(None)
        keys = runs.c["outcome", "verdict"]
        for cell, (outcome, verdict, listed) in self.read(runs, RAW, spans, keys, [items], matched):
            if (first := mark(0, outcome, verdict)) is not None:
                self.marks[cell] += pack_each(first + int(item) for item in listed.split(","))

    def read(
        self,
        table: sa.Table,
        hours: int,
        spans: Sequence[Span],
        keys: Any,
        sums: Sequence[Any],
        *conditions: sa.ColumnElement[bool],
    ) -> Iterator[tuple[Cell, Sequence[Any]]]:
        """For each cell and each value of the keys: the keys, then the sums."""
        if table is runs:
            passes = run_conditions(self._tx, self.filters.replace(start=None, end=None))
        else:
            passes = [*facet_conditions(self._tx, table, self.filters), table.c.hours == hours]
        periods = [range_number("started_at", self.bounds)] if len(self.bounds) > 2 else []
        groups = [*periods, *grouping_columns(table, self._by)]
        query = sa.select(*groups, *keys, *sums).where(
            *passes, *conditions, within("started_at", spans)
        )
        for row in self._tx.rows(query.group_by(*positions([*groups, *keys]))):
            # With nothing to group by, a sum over no rows is still a row.
            if groups or len(keys) or row[0] is not None:
                cell = row[: len(groups)]
                yield (cell if periods else (0, *cell)), row[len(groups) :]


def _number(table: sa.Table) -> sa.ColumnElement[int]:
    return sa.func.count() if table is runs else sa.func.sum(table.c.runs)


def grouping_columns(table: sa.Table, by: Sequence[str]) -> list[Any]:
    def column(name: str) -> sa.ColumnElement[Any]:
        if name == Dimension.SOURCE:
            return sa.case((table.c.eval_id == "", Source.LIVE.value), else_=Source.EVAL.value)
        return table.c[name]

    return [column(name).label(f"group_{n}") for n, name in enumerate(by)]
