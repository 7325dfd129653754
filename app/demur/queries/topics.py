"""Selecting the runs of topics."""

from collections.abc import Collection, Iterable

import sqlalchemy as sa

from demur.queries.time_buckets import HOUR
from demur.rules.vocabulary import REFUSALS, Outcome
from demur.storage.dialect import in_list
from demur.storage.store import Tx
from demur.storage.tables import findings, runs, topics
from demur.storage.tables.runs import UNPLACED

DAY = 24 * HOUR
# Written exactly as in the partial index, or SQLite would not use that index.
HAS_TOPIC: sa.ColumnElement[bool] = sa.literal_column("run.topic_id > 0")
# Without the test of the id, SQLite would walk every refusal in the index of outcomes.
IS_UNPLACED = sa.and_(sa.text(UNPLACED), runs.c.id > sa.literal_column("0"))
# A run keeps its topic when a label makes it an answer, since the label may be undone.
REFUSED = runs.c.outcome.in_([Outcome.REFUSED.value, Outcome.PARTIAL.value])


def day_of(table: sa.FromClause) -> sa.ColumnElement[int]:
    """When a run started, in UTC days since 1970."""
    microseconds = sa.type_coerce(table.c.started_at, sa.BigInteger)
    return microseconds // sa.literal_column(f"{DAY:d}", sa.BigInteger)


def is_counted(table: sa.FromClause) -> sa.ColumnElement[bool]:
    """Whether a run is in its topic's daily counts."""
    return sa.and_(
        # A literal, or SQLite would not use its partial indexes.
        table.c.topic_id > sa.literal_column("0"),
        sa.or_(*(table.c.outcome == outcome.value for outcome in sorted(REFUSALS))),
        table.c.eval_id == "",
        ~table.c.superseded,
    )


def in_topics(tx: Tx, ids: Iterable[int | str]) -> sa.ColumnElement[bool]:
    """The refusals of these topics, and the runs with their findings. An unknown id has none."""
    keys = [int(each) for each in map(str, ids) if each.isdecimal() and len(each) < 19]
    query = sa.select(sa.func.coalesce(topics.c.merged_into, topics.c.id), topics.c.cause_digest)
    found = tx.rows(
        query.where(topics.c.project_id == tx.project.id, in_list(tx.session, topics.c.id, keys))
    )
    either: list[sa.ColumnElement[bool]] = []
    if asked := [key for key, cause in found if not cause]:
        either.append(sa.and_(runs.c.topic_id.in_(asked), HAS_TOPIC, REFUSED))
    if causes := [key for key, cause in found if cause]:
        noticed = sa.select(findings.c.run_id).where(
            findings.c.project_id == tx.project.id,
            findings.c.topic_id.in_(causes),
            findings.c.review.is_distinct_from("dismissed"),
        )
        either.append(runs.c.id.in_(noticed.correlate(None)))
    return sa.or_(sa.false(), *either)


def forget_in_topics(tx: Tx, run_keys: Collection[int]) -> None:
    """Before runs or their text go: clear the centroids that their questions helped to make."""
    theirs = sa.select(runs.c.topic_id).where(in_list(tx.session, runs.c.id, run_keys))
    update = sa.update(topics).where(topics.c.id.in_(theirs))
    tx.session.execute(update.values(centroid=None, encoder=None))
