"""Export and restore the topics that people have edited. The others are worked out afresh."""

from collections.abc import Iterator, Sequence

import sqlalchemy as sa

from demur.exports.lines import TopicLine
from demur.exports.restore_review import keys_of_runs
from demur.exports.scope import stream_batches
from demur.formats.export_lines import export_line
from demur.grading.topic_days import move_to_topics
from demur.queries.conditions import Condition
from demur.queries.topics import forget_in_topics
from demur.storage.dialect import in_list
from demur.storage.store import Tx
from demur.storage.tables import Topic, runs, topics
from demur.topics.questions import members_of

_EDITED = ("title", "status", "note", "fixed_at", "edited_at")


def topic_lines(tx: Tx, chosen: Condition) -> Iterator[str]:
    """A topic of many runs takes several lines, so that none outgrows a request."""
    query = sa.select(topics).where(
        topics.c.project_id == tx.project.id,
        topics.c.edited_at.is_not(None),
        topics.c.merged_into.is_(None),
    )
    for topic in tx.rows(query.order_by(topics.c.edited_at, topics.c.id)):
        fields = {name: getattr(topic, name) for name in ("created_at", "cause_digest", *_EDITED)}
        if topic.cause_digest:
            yield export_line("topic", fields | {"run_ids": []})
            continue
        members = sa.select(runs.c.external_id).where(chosen, *members_of(tx, topic.id))
        for part in stream_batches(tx, members.order_by(runs.c.id)):
            yield export_line("topic", fields | {"run_ids": [row.external_id for row in part]})


def count_topic_edits(tx: Tx, lines: Sequence[TopicLine]) -> int:
    new = (line for line in lines if _is_later(line, _find(tx, line, _run_keys(tx, line))))
    return len({(line.created_at, line.edited_at) for line in new})


def restore_topics(tx: Tx, lines: Sequence[TopicLine]) -> None:
    for line in lines:
        keys = _run_keys(tx, line)
        if not (keys or line.cause_digest):
            continue
        topic = _find(tx, line, keys)
        if _is_later(line, topic):
            topic = topic or Topic(project_id=tx.project.id, cause_digest=line.cause_digest)
            topic.sqlmodel_update(line.model_dump(include={"created_at", *_EDITED}))
            topic.title, topic.note = tx.project.redactor().value([line.title, line.note])
            tx.session.add(topic)
            tx.session.flush()
        if topic and not topic.cause_digest and topic.edited_at == line.edited_at:
            _gather(tx, topic, keys)


def _gather(tx: Tx, topic: Topic, run_keys: list[int]) -> None:
    elsewhere = (
        in_list(tx.session, runs.c.id, run_keys),
        runs.c.topic_id.is_distinct_from(topic.id),
    )
    if moving := tx.values(sa.select(runs.c.id).where(*elsewhere)):
        # Both the topics that they leave and the one that they join need a new centroid.
        forget_in_topics(tx, moving)
        move_to_topics(tx, dict.fromkeys(moving, topic.id))
        forget_in_topics(tx, moving)


def _find(tx: Tx, line: TopicLine, run_keys: list[int]) -> Topic | None:
    """A topic's id belongs to one database, so it is known by its cause or by when it was made."""
    if line.cause_digest:
        same = topics.c.cause_digest == line.cause_digest
    else:
        holding = sa.select(runs.c.topic_id).where(in_list(tx.session, runs.c.id, run_keys))
        # Topics that were made together differ in their runs, or in when they were edited.
        told_apart = topics.c.id.in_(holding) | (topics.c.edited_at == line.edited_at)
        same = (topics.c.created_at == line.created_at) & told_apart
    query = sa.select(Topic).where(topics.c.project_id == tx.project.id, same)
    topic: Topic | None = tx.value(query.where(topics.c.merged_into.is_(None)).limit(1))
    return topic


def _is_later(line: TopicLine, topic: Topic | None) -> bool:
    return topic is None or topic.edited_at is None or line.edited_at > topic.edited_at


def _run_keys(tx: Tx, line: TopicLine) -> list[int]:
    return list(keys_of_runs(tx, line.run_ids).values())
