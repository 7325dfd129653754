"""Erasure by end user or by conversation."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Self

import sqlalchemy as sa
from pydantic import BaseModel, ConfigDict, model_validator

from demur import grading
from demur.golden.purge import purge_items
from demur.otlp.erasure import erase_traces
from demur.rules.fields import Identifier
from demur.rules.redaction import pseudonym
from demur.rules.text import question_key
from demur.runs.ingest import delete_runs
from demur.runs.ownership import read_runs, with_related
from demur.storage.dialect import in_list
from demur.storage.secure_delete import purge_deleted
from demur.storage.store import ProjectStore, Tx
from demur.storage.tables import (
    Draw,
    Topic,
    draws,
    golden_items,
    golden_sets,
    golden_versions,
    runs,
    spans,
    topics,
)
from demur.topics.questions import members_of

_RUNS_AT_ONCE = 200
_NAMING_FILTERS = ("user_id", "conversation_id", "q")
_MADE_FROM_A_RUN = re.compile(r"r-[0-9a-f]{12}")
_PADDING = re.compile(r"^[\s\u200b\ufeff]+|[\s\u200b\ufeff]+$")


class Subject(BaseModel):
    """Whose words to erase. Given both, the runs of either are erased."""

    model_config = ConfigDict(extra="forbid")

    user_id: Identifier | None = None
    conversation_id: Identifier | None = None

    @model_validator(mode="after")
    def _names_someone(self) -> Self:
        if self.user_id is None and self.conversation_id is None:
            raise ValueError("give a `user_id` or a `conversation_id`")
        return self


@dataclass(frozen=True)
class Erased:
    runs: int
    golden_items: int


@dataclass(frozen=True)
class _Person:
    users: set[str]
    conversations: set[str]
    # The conversations of the user's runs, which may hold other users' turns too.
    took_part: set[str]


def erase(project: ProjectStore, subject: Subject) -> Erased:
    """In short transactions. If it is interrupted, doing it again finds all that is left."""
    with project.read() as tx:
        person, left = _find(tx, subject)
    with project.write() as tx:
        ids = (person.users, person.conversations, person.took_part)
        run_count, item_count = len(left) + erase_traces(tx, *ids, besides=left), 0
        _forget_in_draws(tx, set().union(*ids))
    while True:
        with project.write() as tx:
            # Looked for each time, since a reviewer may make an item from a run that is left.
            items = _items_of(tx, person) | _made_from_unnamed(tx, left)
            _forget_in_topics(tx, left)
            # Last found first, because each was found through an earlier one.
            delete_runs(tx, [left.popitem()[0] for _ in range(min(len(left), _RUNS_AT_ONCE))])
            purge_items(tx, items)
        item_count += len(items)
        if not left:
            break
    grading.catch_up(project)
    purge_deleted(project.store)
    return Erased(run_count, item_count)


def _find(tx: Tx, subject: Subject) -> tuple[_Person, dict[int, Any]]:
    """Their runs are by key, in the order in which they were found."""
    users = _spellings(tx, "user_id", subject.user_id)
    conversations = _spellings(tx, "conversation_id", subject.conversation_id)
    own = read_runs(tx, in_list(tx.session, runs.c.user_id, users))
    held = read_runs(tx, in_list(tx.session, runs.c.conversation_id, conversations))
    of_user = with_related(tx, own, whole_conversations=True)
    took_part = {run.conversation_id for run in of_user if run.conversation_id}
    found = {run.id: run for run in of_user + with_related(tx, held)}
    return _Person(users, conversations, took_part), found


def _items_of(tx: Tx, person: _Person) -> set[int]:
    user, conversation = golden_items.c["source_user_id", "source_conversation_id"]
    unnamed = user.is_(None) & in_list(tx.session, conversation, person.took_part)
    made = user.in_(person.users) | conversation.in_(person.conversations) | unnamed
    in_sets = sa.select(golden_items.c.id).join(golden_sets)
    return set(tx.values(in_sets.where(golden_sets.c.project_id == tx.project.id, made)))


def _made_from_unnamed(tx: Tx, erased: Collection[int]) -> set[int]:
    """Items that record no user, because none was known when they were made from these runs.

    A reviewer may also have linked one of the runs to an item that was made from someone else's.
    The item's own run is the one that asks its question or, if that was reworded, the only one.
    """
    asks_it = sa.exists().where(
        golden_versions.c.item_id == golden_items.c.id,
        golden_versions.c.question_key == runs.c.question_key,
    )
    others = runs.alias()
    is_shared = sa.exists().where(
        others.c.linked_item_id == golden_items.c.id, ~in_list(tx.session, others.c.id, erased)
    )
    linked = (
        sa.select(golden_items.c.id, golden_items.c.external_id)
        .join(runs, runs.c.linked_item_id == golden_items.c.id)
        .where(in_list(tx.session, runs.c.id, erased), asks_it | ~is_shared)
        .where(golden_items.c.source_user_id.is_(None))
        .where(
            golden_items.c.source_conversation_id.is_(None)
            | (golden_items.c.source_conversation_id == runs.c.conversation_id)
        )
    )
    return {key for key, name in tx.rows(linked) if _MADE_FROM_A_RUN.fullmatch(name)}


def _spellings(tx: Tx, field: str, identifier: str | None) -> set[str]:
    """An id may have been pasted, or posted, with a space around it."""
    if identifier is None:
        return set()
    bare = _PADDING.sub("", identifier)
    spellings = {identifier, bare, pseudonym(identifier), pseudonym(bare)}
    for table in (runs, spans):
        padded = sa.select(table.c[field]).where(
            table.c.project_id == tx.project.id, table.c[field].contains(bare, autoescape=True)
        )
        spellings.update(n for n in tx.values(padded.distinct()) if _PADDING.sub("", n) == bare)
    return spellings


def _forget_in_topics(tx: Tx, erased: Mapping[int, Any]) -> None:
    """What people wrote of a topic goes if it is their question, or if no other run is in it."""
    theirs = in_list(tx.session, runs.c.id, erased)
    questions = {run.question_key for run in erased.values()}
    touched = sa.select(Topic).where(topics.c.id.in_(sa.select(runs.c.topic_id).where(theirs)))
    for topic in tx.values(touched.where(topics.c.edited_at.is_not(None))):
        if not tx.value(sa.select(sa.exists().where(*members_of(tx, topic.id), ~theirs))):
            topic.title = topic.note = None
        elif topic.title and question_key(topic.title) in questions:
            topic.title = None
    tx.session.flush()


def _forget_in_draws(tx: Tx, erased: set[str]) -> None:
    """A draw records its filter, which can name a user or a conversation, or search for one."""
    names_one = sa.or_(
        *(sa.cast(draws.c.filters, sa.String).contains(f'"{name}"') for name in _NAMING_FILTERS)
    )

    def without(value: str | list[str]) -> str | list[str]:
        if isinstance(value, list):
            return ["(erased)" if name in erased else name for name in value]
        return "(erased)" if erased & {value.strip(), *value.split()} else value

    for draw in tx.values(sa.select(Draw).where(draws.c.project_id == tx.project.id, names_one)):
        named = draw.filters.keys() & _NAMING_FILTERS
        draw.filters = draw.filters | {name: without(draw.filters[name]) for name in named}
