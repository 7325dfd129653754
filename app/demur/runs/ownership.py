"""Whose words a run holds. One that names no user repeats those of the runs that it is tied to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from demur.queries.conditions import Condition
from demur.storage.dialect import in_list
from demur.storage.store import Tx
from demur.storage.tables import runs

_TIES = sa.select(
    *runs.c["id", "external_id", "retry_of", "task_id", "conversation_id", "user_id"],
    runs.c.question_key,
)


@dataclass(frozen=True)
class Owner:
    user_id: str | None
    conversation_id: str | None


def read_runs(tx: Tx, chosen: Condition) -> list[Any]:
    return list(tx.rows(_TIES.where(runs.c.project_id == tx.project.id, chosen)))


def with_related(tx: Tx, theirs: Sequence[Any], *, whole_conversations: bool = False) -> list[Any]:
    """Someone's runs, and those tied to them that name no other user or conversation."""
    users = {run.user_id for run in theirs}
    found, newest = {run.id: run for run in theirs}, theirs
    while newest:
        tied = _neighbours(tx, newest, whole_conversations)
        # A task that other users also ran is a kind of job, where only the question ties runs.
        shared = {run.task_id for run in tied if run.user_id and run.user_id not in users} - {None}
        ties = {tie for run in newest for tie in _ties(run, shared, whole_conversations)}
        newest = [
            run
            for run in tied
            if run.id not in found
            and (run.user_id is None or (run.user_id in users and run.conversation_id is None))
            and not ties.isdisjoint(_ties(run, shared, whole_conversations))
        ]
        found |= {run.id: run for run in newest}
    return list(found.values())


def owner_of(tx: Tx, run: Any) -> Owner:
    """Recorded on what is made from a run, so that erasure finds that after the run has gone."""
    if run.user_id and run.conversation_id:
        return Owner(run.user_id, run.conversation_id)
    related = with_related(tx, [run], whole_conversations=True)
    named = [each for each in _neighbours(tx, related, True) if each.user_id]
    shared = {each.task_id for each in named} if _only(named, "user_id") is None else set()
    ties = {tie for each in related for tie in _ties(each, shared, True)}
    owners = [each for each in named if not ties.isdisjoint(_ties(each, shared, True))]
    user = run.user_id or _only(owners, "user_id")
    theirs = [each for each in related + owners if each.user_id in (None, user)]
    return Owner(user, run.conversation_id or _only(theirs, "conversation_id"))


def _neighbours(tx: Tx, some: Sequence[Any], whole_conversations: bool) -> list[Any]:
    columns = [("external_id", "retry_of"), ("retry_of", "external_id"), ("task_id", "task_id")]
    if whole_conversations:
        columns.append(("conversation_id", "conversation_id"))
    # A query for each, so that each uses its index.
    return [
        run
        for column, field in columns
        if (names := {getattr(each, field) for each in some} - {None})
        for run in read_runs(tx, in_list(tx.session, runs.c[column], names))
    ]


def _ties(run: Any, shared_tasks: set[str], whole_conversations: bool) -> set[tuple[Any, ...]]:
    ties = {
        ("run", run.external_id),
        ("run", run.retry_of),
        ("task", run.task_id, run.question_key if run.task_id in shared_tasks else None),
        ("conversation", run.conversation_id if whole_conversations else None),
    }
    return {tie for tie in ties if tie[1] is not None}


def _only(some: Sequence[Any], field: str) -> str | None:
    values = {getattr(run, field) for run in some} - {None}
    return values.pop() if len(values) == 1 else None
