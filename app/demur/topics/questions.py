"""Reading the questions of runs, which topics name by key and never copy."""

from collections.abc import Collection, Iterator
from typing import Any

import sqlalchemy as sa

from demur.queries.topics import HAS_TOPIC
from demur.rules.transcript import Transcript
from demur.storage.bodies import load_bodies
from demur.storage.dialect import in_list
from demur.storage.store import Tx
from demur.storage.tables import Topic, findings, runs, topics
from demur.topics.subjects import subject_of

LONGEST_TITLE = 300
_NO_TITLE = "(its text has been removed)"
_TURNS_BACK = 5
_MOST_COMPARED, _MOST_OFFERED = 1000, 40


def read_subjects(tx: Tx, run_keys: Collection[int]) -> dict[int, str]:
    """In the order given. A run that is gone, or has no text or no subject, is left out."""
    query = sa.select(runs.c.id, runs.c.conversation_id, runs.c.started_at)
    rows = tx.rows(
        query.where(in_list(tx.session, runs.c.id, run_keys), runs.c.text_dropped_at.is_(None))
    )
    bodies = load_bodies(tx, [row.id for row in rows])
    subjects = {}
    for row in rows:
        said = bodies[row.id].transcript
        subjects[row.id] = subject_of(said.input or "", _earlier_questions(tx, row, said))
    return {key: subjects[key] for key in run_keys if subjects.get(key)}


def read_titles(tx: Tx, found: Collection[Topic]) -> dict[int, str]:
    """A person's title, else the most typical question, or the cause of the findings."""
    typical = read_subjects(tx, [topic.title_run_id for topic in found if topic.title_run_id])
    titles = {}
    for topic in found:
        title = topic.title or typical.get(topic.title_run_id or 0) or _other_title(tx, topic)
        titles[topic.id] = (
            title if len(title) <= LONGEST_TITLE else title[: LONGEST_TITLE - 1] + "…"
        )
    return titles


def titles_to_merge_with(tx: Tx, topic: Topic) -> dict[int, str]:
    """The other topics of refusals that are most like this one, the nearest first."""
    import numpy as np

    query = sa.select(Topic).where(
        topics.c.project_id == tx.project.id,
        topics.c.id != topic.id,
        topics.c.title_run_id.is_not(None),
    )
    others = tx.values(query.order_by(topics.c.size.desc()).limit(_MOST_COMPARED))

    def likeness(other: Topic) -> float:
        if not (topic.centroid and other.centroid and topic.encoder == other.encoder):
            return 0.0
        return float(
            np.dot(*(np.frombuffer(c, np.float16) for c in (topic.centroid, other.centroid)))
        )

    return read_titles(tx, sorted(others, key=likeness, reverse=True)[:_MOST_OFFERED])


def _other_title(tx: Tx, topic: Topic) -> str:
    if topic.cause_digest:
        query = sa.select(findings.c.cause).where(findings.c.project_id == tx.project.id)
        return tx.value(query.where(findings.c.topic_id == topic.id).limit(1)) or _NO_TITLE
    # Its typical run has just gone, and the next is still to be chosen.
    return next(iter(read_subjects(tx, latest_members(tx, topic.id, 1)).values()), _NO_TITLE)


def latest_members(tx: Tx, topic_id: int, most: int) -> list[int]:
    """The keys of a topic's newest runs that still have their text."""
    query = sa.select(runs.c.id).where(*members_of(tx, topic_id), runs.c.text_dropped_at.is_(None))
    return tx.values(query.order_by(runs.c.started_at.desc()).limit(most))


def members_of(tx: Tx, topic_id: int) -> list[sa.ColumnElement[Any]]:
    return [runs.c.project_id == tx.project.id, runs.c.topic_id == topic_id, HAS_TOPIC]


def _earlier_questions(tx: Tx, run: sa.Row[Any], said: Transcript) -> Iterator[str]:
    """Lazy, so that only a follow-up costs a query."""
    yield from (turn.text for turn in reversed(said.earlier_turns) if turn.role == "user")
    if not run.conversation_id:
        return
    query = sa.select(runs.c.id, runs.c.started_at).where(
        runs.c.conversation_id == run.conversation_id, runs.c.project_id == tx.project.id
    )
    before = sorted((at, key) for key, at in tx.rows(query) if (at, key) < (run.started_at, run.id))
    keys = [key for _, key in reversed(before[-_TURNS_BACK:])]
    bodies = load_bodies(tx, keys)
    yield from (bodies[key].transcript.input or "" for key in keys)
