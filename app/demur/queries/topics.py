"""Selecting the runs of topics."""

from collections.abc import Collection, Iterable

import sqlalchemy as sa

from demur.rules.vocabulary import Outcome
from demur.storage.dialect import in_list
from demur.storage.store import Tx
from demur.storage.tables import findings, runs, topics

# Written exactly as in the partial index, or SQLite would not use that index.
HAS_TOPIC: sa.ColumnElement[bool] = sa.literal_column("run.topic_id > 0")
# A run keeps its topic when a label makes it an answer, since the label may be undone.
REFUSED = runs.c.outcome.in_([Outcome.REFUSED.value, Outcome.PARTIAL.value])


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


def place_again(tx: Tx, run_keys: Collection[int]) -> None:
    """For runs whose question has changed."""
    if run_keys:
        forget_in_topics(tx, run_keys)
        update = sa.update(runs).where(in_list(tx.session, runs.c.id, run_keys))
        tx.session.execute(update.values(topic_id=None))
