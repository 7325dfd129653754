"""Counting runs: from rollups where whole hours and days allow, from the runs at the edges."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import pairwise
from typing import Any

import sqlalchemy as sa

from demur.rules.filters import RunFilters
from demur.rules.instants import END_OF_TIME, EPOCH, to_microseconds
from demur.rules.rates import FORMULAS, Formula, Tally
from demur.rules.vocabulary import Dimension, Outcome, Source
from demur.storage.ranges import Span, positions, range_number, within
from demur.storage.selection import (
    facet_conditions,
    resolve_latest,
    rollups_can_answer,
    run_conditions,
)
from demur.storage.store import Tx
from demur.storage.tables import rollups, runs

# The period's number, then one value for each column that the count is split by.
Cell = tuple[Any, ...]

ROLLUP_HOURS = (24, 1)
_HOUR = 3_600_000_000
_RAW = 0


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
    """Count by period and by columns. `repeats=False` saves a query where no interval is shown."""
    filters = resolve_latest(tx, filters)
    start, end = filters.start or EPOCH, filters.end or END_OF_TIME
    bounds = [to_microseconds(min(max(edge, start), end)) for edge in edges]
    tallies: defaultdict[Cell, Tally] = defaultdict(Tally)
    for hours, spans in _plan(bounds, ROLLUP_HOURS if rollups_can_answer(filters) else ()).items():
        for row in tx.rows(_count_query(tx, filters, by, bounds, hours, spans)):
            _add(tallies[tuple(row[: len(by) + 1])], row)
    if repeats and tallies:
        for row in tx.rows(_repeats_query(tx, filters, by, bounds)):
            counted = zip(FORMULAS, row[len(by) + 1 :], strict=True)
            tallies[tuple(row[: len(by) + 1])].repeats.update(dict(counted))
    return tallies


def _add(total: Tally, row: sa.Row[Any]) -> None:
    count = int(row.runs)
    total.counts[row.standing_outcome] += count
    if row.standing_verdict:
        total.counts[row.standing_verdict] += count
    total.maybe_retrieval_misses += count * row.maybe_retrieval_miss
    total.disputed += count * row.disputed


def _plan(bounds: Sequence[int], grains: Sequence[int]) -> dict[int, list[Span]]:
    """For each grain, the spans of time to read from it."""
    plan: dict[int, list[Span]] = defaultdict(list)
    for period in pairwise(bounds):
        for hours, (start, end) in _split(period, grains):
            spans = plan[hours]
            joined = spans and spans[-1][1] == start
            spans.append((spans.pop()[0] if joined else start, end))
    return plan


def _split(span: Span, grains: Sequence[int]) -> Iterator[tuple[int, Span]]:
    start, end = span
    if start >= end:
        return
    if not grains:
        yield _RAW, span
        return
    size = grains[0] * _HOUR
    first, last = -(-start // size) * size, end // size * size
    if first >= last:
        yield from _split(span, grains[1:])
        return
    yield from _split((start, first), grains[1:])
    yield grains[0], (first, last)
    yield from _split((last, end), grains[1:])


def _count_query(
    tx: Tx,
    filters: RunFilters,
    by: Sequence[str],
    bounds: Sequence[int],
    hours: int,
    spans: Sequence[Span],
) -> sa.Select[Any]:
    table = runs if hours == _RAW else rollups
    if hours == _RAW:
        conditions = run_conditions(tx, filters.replace(start=None, end=None))
    else:
        conditions = [*facet_conditions(tx, rollups, filters), rollups.c.hours == hours]
    keys = [
        *_cell(table, by, bounds),
        table.c.outcome.label("standing_outcome"),
        table.c.verdict.label("standing_verdict"),
        table.c.maybe_retrieval_miss,
        table.c.disputed,
    ]
    total = sa.func.count() if hours == _RAW else sa.func.sum(rollups.c.runs)
    query = sa.select(*keys, total.label("runs")).where(*conditions, within("started_at", spans))
    return query.group_by(*positions(keys))


def _repeats_query(
    tx: Tx, filters: RunFilters, by: Sequence[str], bounds: Sequence[int]
) -> sa.Select[Any]:
    keys = _cell(runs, by, bounds)
    return (
        sa.select(*keys, *map(_repeats, FORMULAS.values()))
        .where(*run_conditions(tx, filters), runs.c.golden_item_id.is_not(None))
        .where(within("started_at", [(bounds[0], bounds[-1])]))
        .group_by(*positions(keys))
    )


def _repeats(formula: Formula) -> sa.ColumnElement[int]:
    column = runs.c.outcome if isinstance(formula.denominator[0], Outcome) else runs.c.verdict
    item = sa.case((column.in_(map(str, formula.denominator)), runs.c.golden_item_id))
    return sa.func.count(item) - sa.func.count(item.distinct())


def _cell(table: sa.Table, by: Sequence[str], bounds: Sequence[int]) -> list[Any]:
    return [range_number("started_at", bounds).label("period"), *grouping_columns(table, by)]


def grouping_columns(table: sa.Table, by: Sequence[str]) -> list[Any]:
    source = sa.case((table.c.eval_id == "", Source.LIVE.value), else_=Source.EVAL.value)
    columns = [source if name == Dimension.SOURCE else table.c[name] for name in by]
    return [column.label(f"group_{n}") for n, column in enumerate(columns)]
