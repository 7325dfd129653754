"""Keeping the hourly and daily counts in step with the runs, in the same transaction."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from operator import itemgetter
from typing import Any

import sqlalchemy as sa

from demur.queries import repeats
from demur.rules.instants import to_microseconds
from demur.rules.rates import RETRIEVAL_MISS, is_retrieval_miss
from demur.rules.vocabulary import REFUSALS, Outcome, Verdict, VerdictSource
from demur.storage.bulk import insert_values
from demur.storage.dialect import in_list_parameter, is_postgres
from demur.storage.store import Tx
from demur.storage.tables import Pool, rollups, subtotals

RunRow = Mapping[str, Any]
# A row's key as the database holds it.
_Key = tuple[Any, ...]
# What is counted: the run's hour, its `_WHO`, its `_STANDING`, and whether it has its text.
_Changes = Counter[tuple[int, _Key, _Key, bool]]

_HOUR = 3_600_000_000
_ROLLUP_KEY, _SUBTOTAL_KEY = (
    tuple(column.name for column in table.primary_key) for table in (rollups, subtotals)
)
_COUNTS = tuple(c.name for c in subtotals.c if not c.primary_key and c.name != "marks")
_WHO = itemgetter(*_SUBTOTAL_KEY[3:])
_STANDING = itemgetter(*_ROLLUP_KEY[len(_SUBTOTAL_KEY) :], "verdict_source", "golden_item_id")
_HELD = "rollup changes"
# Untyped, so that keys come back as the database holds them.
_MARKS: sa.Executable = sa.select(*map(sa.column, _SUBTOTAL_KEY), subtotals.c.marks).where(
    subtotals.c.project_id == sa.bindparam("project"),
    subtotals.c.hours == sa.bindparam("hours"),
    in_list_parameter(sa.column("started_at", sa.BigInteger), "starts"),
)


def recount(tx: Tx, *, removed: Iterable[RunRow] = (), added: Iterable[RunRow] = ()) -> None:
    with batched_updates(tx):
        changes: _Changes = tx.session.info[_HELD]
        changes.update(_counted(added))
        changes.subtract(_counted(removed))


@contextmanager
def batched_updates(tx: Tx) -> Iterator[None]:
    """Whatever is recounted in the block is written once, at its end."""
    if _HELD in tx.session.info:
        yield
        return
    changes = tx.session.info[_HELD] = Counter()
    try:
        yield
    finally:
        del tx.session.info[_HELD]
    _write(tx, changes)


def _counted(run_rows: Iterable[RunRow]) -> list[tuple[int, _Key, _Key, bool]]:
    return [
        (
            to_microseconds(run["started_at"]) // _HOUR,
            _WHO(run),
            _STANDING(run),
            run.get("text_dropped_at") is None,
        )
        for run in run_rows
        if not run["superseded"]
    ]


def _write(tx: Tx, changes: _Changes) -> None:
    narrow: defaultdict[_Key, int] = defaultdict(int)
    wide: defaultdict[_Key, list[int]] = defaultdict(lambda: [0] * len(_COUNTS))
    marks: defaultdict[_Key, defaultdict[int, int]] = defaultdict(lambda: defaultdict(int))
    project = tx.project.id
    for (hour, who, (*standing, source, item), has_text), change in changes.items():
        who = tuple([name or "" for name in who])
        own_key, positions = _stored_as(*standing[1:], source, has_text)
        mark = item and repeats.mark(item, *standing[1:4])
        for hours in (1, 24) if change else ():
            key = (project, hours, hour // hours * hours * _HOUR, *who)
            narrow[*key, standing[0] or "", *own_key] += change
            counts = wide[key]
            for position in positions:
                counts[position] += change
            if mark:
                marks[key][mark] += change
    _add(tx, rollups, ("runs",), [(*key, change) for key, change in narrow.items() if change])
    _remove_marks(tx, {key: its for key, its in marks.items() if min(its.values()) < 0})
    rows = [(*key, *counts, repeats.pack(marks.get(key, {}))) for key, counts in wide.items()]
    _add(tx, subtotals, (*_COUNTS, "marks"), rows)


@cache
def _stored_as(
    outcome: str,
    verdict: str | None,
    reason_code: str | None,
    maybe_retrieval_miss: bool,
    disputed: bool,
    source: str | None,
    has_text: bool,
) -> tuple[_Key, list[int]]:
    """The end of a standing's key among the rollups, and which of the subtotals it adds to."""
    pool = _pool(outcome, verdict, source, maybe_retrieval_miss) if has_text else None
    names = {"runs", outcome, verdict, f"pool_{pool}" if not disputed else None}
    names |= {"maybe_retrieval_miss" * maybe_retrieval_miss, "disputed" * disputed}
    names.add(RETRIEVAL_MISS * is_retrieval_miss(verdict, reason_code))
    words = (str(word or "") for word in (outcome, verdict, reason_code))
    key = (*words, int(maybe_retrieval_miss), int(disputed))
    return key, [position for position, name in enumerate(_COUNTS) if name in names]


def _pool(outcome: str, verdict: str | None, source: str | None, doubtful: bool) -> Pool | None:
    """Where a run waits, going by its own row. `review.pools` says the same in SQL."""
    if outcome == Outcome.ANSWERED:
        if source == VerdictSource.JUDGE:
            return Pool.GRADED_BY_JUDGE
        if verdict == Verdict.UNGRADED_ANSWER and source == VerdictSource.GOLDEN:
            return Pool.UNGRADED_ANSWERS
        return None if verdict else Pool.UNJUDGED_ANSWERS
    if outcome not in REFUSALS or (verdict and source != VerdictSource.GOLDEN):
        return None
    return Pool.MAYBE_RETRIEVAL_MISS if doubtful else Pool.GOLDEN if verdict else Pool.UNJUDGED


def _add(tx: Tx, table: sa.Table, columns: tuple[str, ...], rows: list[_Key]) -> None:
    key = _ROLLUP_KEY if table is rollups else _SUBTOTAL_KEY
    on_conflict = _adding(table.name, key, columns, is_postgres(tx.session))
    insert_values(tx, table.name, key + columns, rows, on_conflict)
    lowered = {row[:3] for row in rows if row[len(key)] < 0}
    tx.execute_many(_emptied(table), [dict(zip(key, place, strict=False)) for place in lowered])


@cache
def _adding(table: str, key: tuple[str, ...], columns: tuple[str, ...], postgres: bool) -> str:
    sums = {name: f"{table}.{name} + excluded.{name}" for name in columns}
    if "marks" in sums:
        binary = "bytea" if postgres else "BLOB"
        sums["marks"] = f"CAST({table}.marks || excluded.marks AS {binary})"
    assignments = ", ".join(f"{name} = {value}" for name, value in sums.items())
    return f"ON CONFLICT ({', '.join(key)}) DO UPDATE SET {assignments}"


@cache
def _emptied(table: sa.Table) -> sa.TextClause:
    place = " AND ".join(f"{name} = :{name}" for name in _ROLLUP_KEY[:3])
    return sa.text(f"DELETE FROM {table.name} WHERE {place} AND runs = 0")


def _remove_marks(tx: Tx, changes: Mapping[_Key, Mapping[int, int]]) -> None:
    rows = []
    for hours in {key[1] for key in changes}:
        starts = {key[2] for key in changes if key[1] == hours}
        for *place, packed in tx.rows(_MARKS, project=tx.project.id, hours=hours, starts=starts):
            if change := changes.get(tuple(place)):
                marks = Counter(repeats.unpack(packed))
                marks.update({mark: count for mark, count in change.items() if count < 0})
                rows.append((*place, *[0] * len(_COUNTS), repeats.pack(marks)))
    replacing = f"ON CONFLICT ({', '.join(_SUBTOTAL_KEY)}) DO UPDATE SET marks = excluded.marks"
    insert_values(tx, subtotals.name, (*_SUBTOTAL_KEY, *_COUNTS, "marks"), rows, replacing)
