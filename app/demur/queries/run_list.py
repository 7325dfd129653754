"""Listing and counting the newest runs that pass some filters, without a full scan."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

import sqlalchemy as sa

from demur.queries.conditions import (
    Condition,
    hours_with_runs,
    is_an_id,
    resolve_latest,
    rollups_can_answer,
    run_conditions,
)
from demur.queries.counts import count_by
from demur.queries.ranges import merged, within
from demur.rules.filters import NONE, RunFilters
from demur.rules.instants import END_OF_TIME, from_microseconds, to_microseconds
from demur.rules.support import Side
from demur.storage import search
from demur.storage.dialect import in_list
from demur.storage.store import Tx
from demur.storage.tables import runs

_MOST_COUNTED = 10_000
_MOST_SPANS = 200
_NEWEST_FIRST = (runs.c.started_at.desc(), runs.c.id.desc())
# The same order. `+ 0` stops the planner from choosing the index on `started_at`.
_SORTED_AFTERWARDS = (sa.text("started_at + 0 DESC"), runs.c.id.desc())
# A common word is searched for in the newest runs only: 10 for each result wanted, then more.
_WINDOW_FACTORS = (10, 100, 1000)


class ListPosition(NamedTuple):
    started_at: int
    key: int


@dataclass(frozen=True)
class Listing:
    rows: list[sa.Row[Any]]
    total: int
    exact: bool


def newest_keys(tx: Tx, filters: RunFilters, wanted: int) -> list[int]:
    filters = resolve_latest(tx, filters)
    if rollups_can_answer(filters):
        return _from_busy_hours(tx, filters, wanted, None)
    return _newest(tx, run_conditions(tx, filters), wanted, None)


def newest_runs(tx: Tx, filters: RunFilters, wanted: int, before: ListPosition | None) -> Listing:
    filters = resolve_latest(tx, filters)
    conditions = run_conditions(tx, filters)
    if rollups_can_answer(filters):
        total = count_by(tx, filters)[(0,)]
        keys = _from_busy_hours(tx, filters, wanted, before) if total else []
        return Listing(load_rows(tx, keys), total, exact=True)
    some = sa.select(runs.c.id).where(*conditions)
    by_words_only = filters.q and not is_an_id(tx, filters.q)
    found = search.matching_keys(tx, filters.q or "") if by_words_only else None
    others = run_conditions(tx, filters.replace(q=None))
    if found is not None:
        # As a join, the query can stop when it reaches the limit.
        matched = found.subquery()
        some = sa.select(runs.c.id).select_from(matched).join(runs, runs.c.id == matched.c[0])
        some = some.where(*others)
    counted = tx.values(some.limit(_MOST_COUNTED + 1))
    if len(counted) <= _MOST_COUNTED:
        keys = _newest(tx, [in_list(tx.session, runs.c.id, counted)], wanted, before)
    else:
        keys = [] if found is None else _among_the_newest(tx, others, found, wanted, before)
        keys = keys or _newest(tx, conditions, wanted, before)
    return Listing(
        load_rows(tx, keys), min(len(counted), _MOST_COUNTED), len(counted) <= _MOST_COUNTED
    )


def newest_of(tx: Tx, keys: list[int], wanted: int, before: ListPosition | None) -> Listing:
    newest = _newest(tx, [in_list(tx.session, runs.c.id, keys)], wanted, before)
    return Listing(load_rows(tx, newest), len(keys), exact=True)


def _from_busy_hours(
    tx: Tx, filters: RunFilters, wanted: int, before: ListPosition | None
) -> list[int]:
    if before and before.started_at < to_microseconds(filters.end or END_OF_TIME):
        filters = filters.replace(end=from_microseconds(before.started_at + 1))
    hours = hours_with_runs(tx, filters, wanted + 1)
    # The first hour may be cut short, so its count is not relied on.
    too_few = sum(total < wanted for total in accumulate(count for _, count in hours[1:]))
    if not (spans := merged(sorted(span for span, _ in hours[: too_few + 2]))):
        return []
    timeless = run_conditions(tx, filters.replace(start=None, end=None))
    timeless.append(within("started_at", [(spans[0][0], spans[-1][1])]))
    if 1 < len(spans) <= _MOST_SPANS:
        timeless.append(within("started_at", spans))
    if not filters.verdict or NONE in filters.verdict:
        return _newest(tx, timeless, wanted, before)
    # Few runs have a verdict. Their index begins with the outcome, so give that too.
    sides = [side for side in Side if set(side.verdicts) & set(filters.verdict)]
    timeless.append(runs.c.outcome.in_([each.value for side in sides for each in side.outcomes]))
    return _newest(tx, timeless, wanted, before, _SORTED_AFTERWARDS)


def _among_the_newest(
    tx: Tx, others: list[Condition], found: sa.Select[Any], wanted: int, before: ListPosition | None
) -> list[int]:
    for factor in _WINDOW_FACTORS:
        window = _newest(tx, others, wanted * factor, before)
        if not window:
            break
        matched = search.found_among(tx, found, window)
        if len(keys := [key for key in window if key in matched]) >= wanted:
            return keys[:wanted]
    return []


def _newest(
    tx: Tx,
    conditions: list[Condition],
    wanted: int,
    before: ListPosition | None,
    order: Sequence[Any] = _NEWEST_FIRST,
) -> list[int]:
    query = sa.select(runs.c.id).where(*conditions).order_by(*order).limit(wanted)
    if before:
        place = sa.tuple_(*(sa.literal(number, sa.BigInteger) for number in before))
        query = query.where(sa.tuple_(runs.c.started_at, runs.c.id) < place)
    return tx.values(query)


def load_rows(tx: Tx, keys: list[int]) -> list[sa.Row[Any]]:
    query = sa.select(runs).where(in_list(tx.session, runs.c.id, keys))
    return tx.rows(query.order_by(*_NEWEST_FIRST))
