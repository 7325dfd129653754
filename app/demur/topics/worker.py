"""Giving refusals and findings their topics, in the background."""

import hashlib
import random
from collections import defaultdict
from datetime import datetime

import sqlalchemy as sa

from demur.embeddings.encoders import load_encoder
from demur.queries.topics import IS_UNPLACED
from demur.rules.instants import EPOCH, MICROSECOND, to_microseconds
from demur.settings import Settings
from demur.storage.dialect import in_list
from demur.storage.store import ProjectStore, Store, Tx
from demur.storage.tables import Topic, findings, projects, runs, topics

_FINDINGS_AT_ONCE = 2000
_IS_STALE = sa.and_(
    topics.c.merged_into.is_(None), topics.c.cause_digest.is_(None), topics.c.encoder.is_(None)
)


def place_next(store: Store, settings: Settings) -> bool:
    """Do one batch of any project's work, and say whether there was one."""
    with store.read() as session:
        busy = _has_refusals_to_place(projects.c.id) | _has_findings_to_place(projects.c.id)
        names = session.scalars(sa.select(projects.c.name).where(busy)).all()
    return bool(names) and place_batch(store.project(random.choice(names)), settings)


def catch_up(project: ProjectStore, settings: Settings) -> None:
    while place_batch(project, settings):
        pass


def place_batch(project: ProjectStore, settings: Settings) -> bool:
    with project.read() as tx:
        has_findings = tx.value(sa.select(_has_findings_to_place(tx.project.id)))
        has_refusals = tx.value(sa.select(_has_refusals_to_place(tx.project.id)))
    if has_findings:
        with project.write() as tx:
            place_findings(tx)
    if has_refusals:
        # Imported here, so that a server with no refusals never loads numpy.
        from demur.topics.placing import place_refusals

        place_refusals(project, load_encoder(settings))
    return bool(has_findings or has_refusals)


def count_waiting(tx: Tx) -> int:
    """The refusals and findings that are in no row yet."""
    refusals = sa.select(sa.func.count()).where(runs.c.project_id == tx.project.id, IS_UNPLACED)
    noticed = sa.select(sa.func.count()).where(*_unplaced_findings(tx.project.id))
    return int(tx.value(refusals) + tx.value(noticed))


def first_waiting(tx: Tx, since: datetime) -> datetime | None:
    """When the earliest refusal with no topic yet started. From then on, topics' counts are low."""
    # The sum keeps SQLite from walking the index of times instead of the few that wait.
    started = sa.type_coerce(runs.c.started_at, sa.BigInteger) + 0
    query = sa.select(sa.func.min(started)).where(
        runs.c.project_id == tx.project.id, IS_UNPLACED, started >= to_microseconds(since)
    )
    first: int | None = tx.value(query)
    return None if first is None else EPOCH + first * MICROSECOND


def cause_digest(kind: str, cause: str) -> str:
    return hashlib.sha256(f"{kind}\n{cause}".encode()).hexdigest()[:32]


def find_cause(tx: Tx, digest: str) -> int | None:
    query = sa.select(topics.c.id).where(topics.c.project_id == tx.project.id)
    key: int | None = tx.value(query.where(topics.c.cause_digest == digest))
    return key


def place_findings(tx: Tx) -> None:
    query = sa.select(findings.c.id, findings.c.kind, findings.c.cause)
    by_cause = defaultdict(list)
    for key, kind, cause in tx.rows(
        query.where(*_unplaced_findings(tx.project.id)).limit(_FINDINGS_AT_ONCE)
    ):
        by_cause[cause_digest(kind, cause)].append(key)
    for digest, keys in by_cause.items():
        if (topic_id := find_cause(tx, digest)) is None:
            tx.session.add(topic := Topic(project_id=tx.project.id, cause_digest=digest))
            tx.session.flush()
            topic_id = topic.id
        update = sa.update(findings).where(in_list(tx.session, findings.c.id, keys))
        tx.session.execute(update.values(topic_id=topic_id))


def _has_refusals_to_place(project: int | sa.Column[int]) -> sa.ColumnElement[bool]:
    stale = sa.exists().where(topics.c.project_id == project, _IS_STALE)
    # Postgres expects many runs to match, so for EXISTS it would scan them all to find none.
    first = sa.select(sa.func.min(runs.c.id)).where(runs.c.project_id == project, IS_UNPLACED)
    return first.scalar_subquery().is_not(None) | stale


def _has_findings_to_place(project: int | sa.Column[int]) -> sa.ColumnElement[bool]:
    return sa.exists().where(*_unplaced_findings(project))


def _unplaced_findings(project: int | sa.Column[int]) -> list[sa.ColumnElement[bool]]:
    return [findings.c.project_id == project, findings.c.topic_id.is_(None)]
