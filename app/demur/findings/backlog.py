"""How far behind the checks are, and running them again."""

from collections.abc import Iterator
from dataclasses import dataclass

import sqlalchemy as sa

from demur.findings.runner import UNCHECKED, catch_up
from demur.grading.rechecks import mark_unchecked
from demur.storage.store import ProjectStore, Tx
from demur.storage.tables import runs

_RUNS_A_TRANSACTION = 2000


@dataclass(frozen=True)
class Backlog:
    """`waiting` runs are still to be checked. On `failed` runs, a check raised an error."""

    waiting: int
    failed: int


def read_backlog(tx: Tx) -> Backlog:
    count = sa.select(sa.func.count()).where(runs.c.project_id == tx.project.id)
    return Backlog(tx.value(count.where(UNCHECKED)), tx.value(count.where(sa.text("check_failed"))))


def recheck(project: ProjectStore, *, wait: bool = False) -> Backlog:
    """In short transactions, so that ingest goes on meanwhile."""
    for keys in _every_key(project):
        with project.write() as tx:
            mark_unchecked(tx, keys)
    if wait:
        catch_up(project)
    with project.read() as tx:
        return read_backlog(tx)


def _every_key(project: ProjectStore) -> Iterator[list[int]]:
    """From the newest down, so that runs which arrive meanwhile cannot keep it going."""
    below: list[sa.ColumnElement[bool]] = []
    while True:
        with project.read() as tx:
            # Adding 0 makes SQLite use the primary key, not an index over the whole project.
            query = sa.select(runs.c.id).where(runs.c.project_id + 0 == tx.project.id, *below)
            keys = tx.values(query.order_by(runs.c.id.desc()).limit(_RUNS_A_TRANSACTION))
        if not keys:
            return
        yield keys
        below = [runs.c.id < keys[-1]]
