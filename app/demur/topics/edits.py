"""What people do to a topic: rename it, merge it, ignore it, or mark it fixed."""

from collections.abc import Collection
from datetime import timedelta
from typing import Annotated, Literal

import sqlalchemy as sa
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from demur.errors import InvalidInputError, NotFoundError
from demur.grading.topic_days import move_to_topics
from demur.rules.fields import Moment
from demur.rules.instants import now
from demur.storage.store import Tx
from demur.storage.tables import Topic, runs, topics
from demur.topics.questions import LONGEST_TITLE, members_of

# "Today" in the zone furthest ahead.
_LEEWAY = timedelta(days=1)
_Title = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_TITLE)
]


class TopicChanges(BaseModel):
    model_config = ConfigDict(extra="forbid")

    title: _Title | None = Field(default=None, description="Null brings back the typical question.")
    note: str | None = Field(default=None, max_length=2000)
    fixed_at: Moment | None = Field(default=None, description="On its own, it marks the fix too.")
    status: Literal["open", "fixed", "ignored"] | None = None


def find_topic(tx: Tx, topic_id: int | str) -> Topic:
    """The id of a merged topic leads to the topic that took it in."""
    name = str(topic_id)
    topic = tx.session.get(Topic, int(name)) if name.isdecimal() and len(name) < 19 else None
    if topic is None or topic.project_id != tx.project.id:
        raise NotFoundError(f"There is no topic {name!r} in the project {tx.project.name!r}.")
    return find_topic(tx, topic.merged_into) if topic.merged_into else topic


def change_topic(tx: Tx, topic_id: int | str, changes: TopicChanges) -> Topic:
    topic, given = find_topic(tx, topic_id), changes.model_fields_set
    status = changes.status or ("fixed" if changes.fixed_at else topic.status)
    if changes.fixed_at and status != "fixed":
        raise InvalidInputError.because(f"cannot be given with the status {status}", "fixed_at")
    if changes.fixed_at and changes.fixed_at > now() + _LEEWAY:
        raise InvalidInputError.because("must not be in the future", "fixed_at")
    if "fixed_at" in given and not changes.fixed_at and not changes.status and status == "fixed":
        status = "open"
    topic.status, topic.edited_at = status, now()
    topic.fixed_at = (changes.fixed_at or topic.fixed_at or now()) if status == "fixed" else None
    redact = tx.project.redactor().value
    if "title" in given:
        topic.title = redact(changes.title)
    if "note" in given:
        topic.note = redact(changes.note) or None
    tx.session.flush()
    return topic


def merge_topics(tx: Tx, topic_id: int | str, into: int | str) -> Topic:
    """The topic that remains keeps its title and status, and gains the other's note."""
    merged, kept = find_topic(tx, topic_id), find_topic(tx, into)
    if merged.id == kept.id:
        raise InvalidInputError.because("must be another topic", "into")
    if merged.cause_digest or kept.cause_digest:
        raise InvalidInputError.because("the cause of a finding cannot be merged", "into")
    kept.note = "\n".join(filter(None, (kept.note, merged.note))) or None
    kept.encoder, kept.edited_at = None, now()
    tx.session.flush()
    absorb(tx, kept.id, [merged.id])
    return kept


def absorb(tx: Tx, kept: int, others: Collection[int]) -> None:
    emptied = dict.fromkeys(("centroid", "title_run_id", "title", "note", "fixed_at"))
    for other in others:
        members = tx.values(sa.select(runs.c.id).where(*members_of(tx, other)))
        move_to_topics(tx, dict.fromkeys(members, kept))
        leading_here = sa.func.coalesce(topics.c.merged_into, topics.c.id) == other
        update = sa.update(topics).where(topics.c.project_id == tx.project.id, leading_here)
        tx.session.execute(update.values(merged_into=kept, **emptied))
