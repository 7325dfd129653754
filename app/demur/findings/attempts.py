"""The attempts that came before a run, by `retry_of` or by `task_id`."""

from typing import Any

import sqlalchemy as sa

from demur.storage.store import Tx
from demur.storage.tables import runs

_MOST_EARLIER = 10

COLUMNS = runs.c[
    *("id", "external_id", "started_at", "task_id", "retry_of", "eval_id"),
    *("revision", "check_round", "outcome", "outcome_source", "verdict"),
]


def earlier_attempts(tx: Tx, run: sa.Row[Any]) -> list[sa.Row[Any]]:
    """The last few, oldest first. `retry_of` overrides start times, which may be arrival times."""
    if not (run.retry_of or run.task_id):
        return []
    chain = _retried(tx, run)
    known = {each.id for each in chain}
    mates = [mate for mate in _same_task(tx, run) if mate.id not in known]
    retries = {run.external_id}
    while more := {m.external_id for m in mates if m.retry_of in retries} - retries:
        retries |= more
    ordered = chain
    for mate in (mate for mate in mates if mate.external_id not in retries):
        place = sum(each.started_at < mate.started_at for each in ordered)
        ordered.insert(place, mate)
    return ordered[-_MOST_EARLIER:]


def _retried(tx: Tx, run: sa.Row[Any]) -> list[sa.Row[Any]]:
    chain: list[sa.Row[Any]] = []
    while run.retry_of and len(chain) < _MOST_EARLIER:
        if not (rows := tx.rows(_in_project(tx).where(runs.c.external_id == run.retry_of))):
            break
        chain.insert(0, run := rows[0])
    return chain


def _same_task(tx: Tx, run: sa.Row[Any]) -> list[sa.Row[Any]]:
    """Each pass over a test set starts its tasks afresh."""
    if not run.task_id:
        return []
    query = _in_project(tx).where(
        runs.c.task_id == run.task_id,
        runs.c.eval_id == (run.eval_id or ""),
        runs.c.started_at <= run.started_at,
        (runs.c.started_at < run.started_at) | (runs.c.id < run.id),
    )
    return tx.rows(query.order_by(runs.c.started_at.desc(), runs.c.id.desc()).limit(_MOST_EARLIER))


def _in_project(tx: Tx) -> sa.Select[Any]:
    return sa.select(*COLUMNS).where(runs.c.project_id == tx.project.id)
