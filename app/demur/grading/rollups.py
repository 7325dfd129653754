"""Update the hourly and daily counts of runs, in the transaction that changes the runs.

Two tables count the same runs, superseded ones left out. `subtotal` has one row for each `_Bucket`
(an hour or a day, and a value of each dimension), with a column for each outcome, verdict and
review pool. `rollup` splits that row by `_Category`, so a bucket's `rollup` rows add up to its
`subtotal.runs`. Queries read the much smaller `subtotal`, unless they filter by a category's field.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from operator import itemgetter
from typing import Any, NamedTuple

import sqlalchemy as sa

from demur.grading.rows import RunRow
from demur.queries import repeats
from demur.rules.instants import to_microseconds
from demur.rules.rates import RETRIEVAL_MISS, is_retrieval_miss
from demur.rules.vocabulary import DIMENSION_COLUMNS, REFUSALS, Outcome, Verdict, VerdictSource
from demur.storage.bulk import insert_values
from demur.storage.dialect import in_list_parameter, is_postgres
from demur.storage.store import Tx
from demur.storage.tables import Pool, rollups, subtotals


class _Bucket(NamedTuple):
    """The key of a `subtotal` row, as stored: time in microseconds, and "" for no value."""

    project_id: int
    hours: int
    started_at: int
    dimensions: tuple[str, ...]

    def columns(self) -> tuple[int | str, ...]:
        return (self.project_id, self.hours, self.started_at, *self.dimensions)


class _Category(NamedTuple):
    """The rest of the key of a `rollup` row, as stored."""

    golden_set: str
    outcome: str
    verdict: str
    reason_code: str
    maybe_retrieval_miss: int
    disputed: int


class _Group(NamedTuple):
    """Runs that add to exactly the same counts."""

    hour: int
    dimensions: tuple[str | None, ...]
    category: _Category
    pool: Pool | None
    golden_item_id: int | None


_HOUR = 3_600_000_000
_SUBTOTAL_KEY = ("project_id", "hours", "started_at", *DIMENSION_COLUMNS)
_ROLLUP_KEY = (*_SUBTOTAL_KEY, *_Category._fields)
_COUNTS = tuple(c.name for c in subtotals.c if not c.primary_key and c.name != "marks")
_dimensions_of = itemgetter(*DIMENSION_COLUMNS)
_PENDING = "pending rollup changes"
# Untyped columns, so that the keys come back as they are stored.
_MARKS: sa.Executable = sa.select(subtotals.c.marks, *map(sa.column, _SUBTOTAL_KEY)).where(
    subtotals.c.project_id == sa.bindparam("project"),
    subtotals.c.hours == sa.bindparam("hours"),
    in_list_parameter(sa.column("started_at", sa.BigInteger), "starts"),
)


def recount(tx: Tx, *, removed: Iterable[RunRow] = (), added: Iterable[RunRow] = ()) -> None:
    with batched_updates(tx):
        changes: Counter[_Group] = tx.session.info[_PENDING]
        changes.update([_group(run) for run in added if not run["superseded"]])
        changes.subtract([_group(run) for run in removed if not run["superseded"]])


@contextmanager
def batched_updates(tx: Tx) -> Iterator[None]:
    """Add up every `recount` in the block, and write the net change at its end."""
    if _PENDING in tx.session.info:
        yield
        return
    changes = tx.session.info[_PENDING] = Counter()
    try:
        yield
    finally:
        del tx.session.info[_PENDING]
    _write(tx, changes)


def _group(run: RunRow) -> _Group:
    category = _Category(
        run["golden_set"] or "",
        str(run["outcome"]),
        str(run["verdict"] or ""),
        str(run["reason_code"] or ""),
        int(run["maybe_retrieval_miss"]),
        int(run["disputed"]),
    )
    hour = to_microseconds(run["started_at"]) // _HOUR
    pool = None if run["text_dropped_at"] else _pool(category, run["verdict_source"])
    return _Group(hour, _dimensions_of(run), category, pool, run["golden_item_id"])


def _write(tx: Tx, changes: Counter[_Group]) -> None:
    runs: defaultdict[tuple[_Bucket, _Category], int] = defaultdict(int)
    counts: defaultdict[_Bucket, dict[str, int]] = defaultdict(lambda: dict.fromkeys(_COUNTS, 0))
    marks: defaultdict[_Bucket, defaultdict[int, int]] = defaultdict(lambda: defaultdict(int))
    project_id = tx.project.id
    for group, change in changes.items():
        if not change:
            continue
        category, item = group.category, group.golden_item_id
        dimensions = tuple([value or "" for value in group.dimensions])
        mark = item and repeats.mark(item, category.outcome, category.verdict, category.reason_code)
        for hours in (1, 24):
            bucket = _Bucket(project_id, hours, group.hour // hours * hours * _HOUR, dimensions)
            runs[bucket, category] += change
            for name in _subtotal_columns(category, group.pool):
                counts[bucket][name] += change
            if mark:
                marks[bucket][mark] += change

    rows = [(*bucket.columns(), *category, n) for (bucket, category), n in runs.items() if n]
    _upsert(tx, rollups, _ROLLUP_KEY, ("runs",), rows)
    _delete_empty(tx, rollups, [bucket for (bucket, _), n in runs.items() if n < 0])

    _remove_marks(tx, {bucket: its for bucket, its in marks.items() if min(its.values()) < 0})
    totals = [
        (*bucket.columns(), *its.values(), repeats.pack(marks.get(bucket, {})))
        for bucket, its in counts.items()
    ]
    _upsert(tx, subtotals, _SUBTOTAL_KEY, (*_COUNTS, "marks"), totals)
    _delete_empty(tx, subtotals, [bucket for bucket, its in counts.items() if its["runs"] < 0])


@cache
def _subtotal_columns(category: _Category, pool: Pool | None) -> list[str]:
    """The columns of `subtotal` that count such a run."""
    counted = {
        "runs": True,
        category.outcome: True,
        category.verdict: True,
        RETRIEVAL_MISS: is_retrieval_miss(category.verdict, category.reason_code),
        "maybe_retrieval_miss": category.maybe_retrieval_miss,
        "disputed": category.disputed,
        f"pool_{pool}": not category.disputed,
    }
    return [name for name in _COUNTS if counted.get(name)]


def _pool(category: _Category, source: str | None) -> Pool | None:
    """The review pool that a run is in. `review.pools` has the same rules in SQL."""
    outcome, verdict = category.outcome, category.verdict
    if outcome == Outcome.ANSWERED:
        if source == VerdictSource.JUDGE:
            return Pool.GRADED_BY_JUDGE
        if verdict == Verdict.UNGRADED_ANSWER and source == VerdictSource.GOLDEN:
            return Pool.UNGRADED_ANSWERS
        return None if verdict else Pool.UNJUDGED_ANSWERS
    if outcome not in REFUSALS or (verdict and source != VerdictSource.GOLDEN):
        return None
    if category.maybe_retrieval_miss:
        return Pool.MAYBE_RETRIEVAL_MISS
    return Pool.GOLDEN if verdict else Pool.UNJUDGED


def _upsert(
    tx: Tx, table: sa.Table, key: tuple[str, ...], columns: tuple[str, ...], rows: Sequence[Any]
) -> None:
    """Insert the rows, or add them to those that exist. Marks are appended."""
    sums = {name: f"{table.name}.{name} + excluded.{name}" for name in columns}
    if "marks" in sums:
        binary = "bytea" if is_postgres(tx.session) else "BLOB"
        sums["marks"] = f"CAST({table.name}.marks || excluded.marks AS {binary})"
    assignments = ", ".join(f"{name} = {value}" for name, value in sums.items())
    on_conflict = f"ON CONFLICT ({', '.join(key)}) DO UPDATE SET {assignments}"
    insert_values(tx, table.name, key + columns, rows, on_conflict)


def _delete_empty(tx: Tx, table: sa.Table, buckets: Iterable[_Bucket]) -> None:
    if periods := {(bucket.hours, bucket.started_at) for bucket in buckets}:
        period = "project_id = :project AND hours = :hours AND started_at = :at"
        tx.execute_many(
            sa.text(f"DELETE FROM {table.name} WHERE {period} AND runs = 0"),
            [{"project": tx.project.id, "hours": hours, "at": at} for hours, at in periods],
        )


def _remove_marks(tx: Tx, changes: Mapping[_Bucket, Mapping[int, int]]) -> None:
    """SQL can append marks but cannot remove them, so these lists are read and written back."""
    by_columns, rows = {bucket.columns(): change for bucket, change in changes.items()}, []
    for hours in {bucket.hours for bucket in changes}:
        starts = {bucket.started_at for bucket in changes if bucket.hours == hours}
        for packed, *key in tx.rows(_MARKS, project=tx.project.id, hours=hours, starts=starts):
            if change := by_columns.get(tuple(key)):
                marks = Counter(repeats.unpack(packed))
                marks.update({mark: count for mark, count in change.items() if count < 0})
                rows.append((*key, *[0] * len(_COUNTS), repeats.pack(marks)))
    replacing = f"ON CONFLICT ({', '.join(_SUBTOTAL_KEY)}) DO UPDATE SET marks = excluded.marks"
    insert_values(tx, subtotals.name, (*_SUBTOTAL_KEY, *_COUNTS, "marks"), rows, replacing)
