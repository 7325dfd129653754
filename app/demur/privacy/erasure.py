"""Erasure by end user or by conversation."""

from dataclasses import dataclass
from typing import Self

import sqlalchemy as sa
from pydantic import BaseModel, ConfigDict, model_validator

from demur import grading
from demur.golden.purge import purge_items
from demur.otlp.traces import erase_traces
from demur.queries.conditions import Condition
from demur.rules.fields import Identifier
from demur.rules.redaction import pseudonym
from demur.runs.ingest import delete_runs
from demur.storage.dialect import in_list
from demur.storage.secure_delete import purge_deleted
from demur.storage.store import ProjectStore, Tx
from demur.storage.tables import Draw, draws, golden_items, golden_sets, runs

_RUNS_AT_ONCE = 500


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


def erase(project: ProjectStore, subject: Subject) -> Erased:
    users, conversations = _spellings(subject.user_id), _spellings(subject.conversation_id)
    with project.write() as tx:
        in_project = runs.c.project_id == tx.project.id
        theirs = sa.select(runs.c.conversation_id).where(in_project, runs.c.user_id.in_(users))
        took_part = set(tx.values(theirs.distinct())) - {None}

        def is_theirs(user: sa.Column[str], conversation: sa.Column[str]) -> Condition:
            # A turn that names no user still repeats the words of the conversation's user.
            unnamed = user.is_(None) & in_list(tx.session, conversation, took_part)
            return user.in_(users) | conversation.in_(conversations) | unnamed

        mine = is_theirs(runs.c.user_id, runs.c.conversation_id)
        keys = _with_other_attempts(tx, mine)
        for at in range(0, len(keys), _RUNS_AT_ONCE):
            delete_runs(tx, keys[at : at + _RUNS_AT_ONCE])
        traced = erase_traces(tx, users, conversations, took_part)
        made = is_theirs(golden_items.c.source_user_id, golden_items.c.source_conversation_id)
        in_sets = sa.select(golden_items.c.id).join(golden_sets)
        items = tx.values(in_sets.where(golden_sets.c.project_id == tx.project.id, made))
        purge_items(tx, items)
        _forget_in_draws(tx, {*conversations, *took_part})
    grading.catch_up(project)
    purge_deleted(project.store)
    return Erased(len(keys) + traced, len(items))


def _with_other_attempts(tx: Tx, theirs: Condition) -> list[int]:
    """A retry that names no user repeats the question of the attempt that did."""
    query = sa.select(runs.c.id, runs.c.external_id, runs.c.retry_of)
    query = query.where(runs.c.project_id == tx.project.id)
    keys: set[int] = set()
    found = tx.rows(query.where(theirs))
    while found:
        keys.update(run.id for run in found)
        earlier = in_list(tx.session, runs.c.external_id, {run.retry_of for run in found} - {None})
        later = in_list(tx.session, runs.c.retry_of, (run.external_id for run in found))
        linked = tx.rows(query.where(earlier | later, runs.c.user_id.is_(None)))
        found = [run for run in linked if run.id not in keys]
    return sorted(keys)


def _spellings(identifier: str | None) -> list[str]:
    return [identifier, pseudonym(identifier)] if identifier else []


def _forget_in_draws(tx: Tx, conversations: set[str]) -> None:
    """A draw records its filter, which can name a conversation."""
    names_one = sa.cast(draws.c.filters, sa.String).contains("conversation_id")
    for draw in tx.values(sa.select(Draw).where(draws.c.project_id == tx.project.id, names_one)):
        if named := draw.filters.get("conversation_id"):
            kept = ["(erased)" if name in conversations else name for name in named]
            draw.filters = draw.filters | {"conversation_id": kept}
