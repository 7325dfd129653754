"""Which runs an export covers, and reading them a few at a time."""

from collections.abc import Iterator, Sequence
from typing import Any

import sqlalchemy as sa

from demur.queries.conditions import Condition, run_conditions
from demur.rules.filters import RunFilters
from demur.rules.vocabulary import Outcome
from demur.storage.store import Tx
from demur.storage.tables import runs

# Few, because one run can hold megabytes.
_ROWS_AT_ONCE = 100


def with_earlier_attempts(tx: Tx, filters: RunFilters) -> Condition:
    """The runs that pass the filters, and those that they superseded."""
    in_project = runs.c.project_id == tx.project.id
    if not filters.given():
        return in_project
    passing = sa.and_(*run_conditions(tx, filters))
    superseding = sa.select(runs.c.retry_of).where(
        runs.c.retry_of.is_not(None), runs.c.outcome != Outcome.ERROR.value
    )
    named = superseding.where(passing).cte(recursive=True)
    earlier = superseding.join(named, runs.c.external_id == named.c.retry_of).where(in_project)
    named = named.union(earlier)
    return sa.and_(in_project, passing | runs.c.external_id.in_(sa.select(named.c.retry_of)))


def stream_batches(tx: Tx, query: sa.Executable) -> Iterator[Sequence[Any]]:
    with tx.session.execute(query, execution_options={"yield_per": _ROWS_AT_ONCE}) as result:
        yield from result.partitions()


def stream_rows(tx: Tx, query: sa.Executable) -> Iterator[Any]:
    for part in stream_batches(tx, query):
        yield from part
