"""How far behind the checks are, and running them again."""

from dataclasses import dataclass

import sqlalchemy as sa

from demur.checks.runner import UNCHECKED, catch_up
from demur.storage.rechecking import uncheck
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
    with project.read() as tx:
        keys = tx.values(sa.select(runs.c.id).where(runs.c.project_id == tx.project.id))
    for at in range(0, len(keys), _RUNS_A_TRANSACTION):
        with project.write() as tx:
            uncheck(tx, keys[at : at + _RUNS_A_TRANSACTION])
    if wait:
        catch_up(project)
    with project.read() as tx:
        return read_backlog(tx)
