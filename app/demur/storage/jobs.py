"""Work that can wait, kept in the database so that any process can finish it."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, TypeVar

import sqlalchemy as sa
from sqlalchemy.orm import Session

from demur.rules.instants import now
from demur.storage.outages import outage_behind
from demur.storage.store import ProjectStore, Store, Tx, lock_project
from demur.storage.tables import Job, Project, jobs

Row = TypeVar("Row")


@contextmanager
def claim_next(store: Store, due: sa.Select[Row]) -> Iterator[tuple[Session, Row] | None]:
    """The first row that nobody else holds, locked in a write transaction, or None.

    Before the block ends, delete the row or postpone it. Otherwise it is due again at once.
    """
    first = due.limit(1)
    # An idle worker should not take SQLite's write lock just to look.
    with store.read() as session:
        is_any_due = session.scalar(first) is not None
    if not is_any_due:
        yield None
        return
    with store.write() as session:
        row = session.scalar(first.with_for_update(skip_locked=True))
        yield None if row is None else (session, row)


# A handler that stops early, to let others write, returns the payload for the rest of its job.
Handlers = Mapping[str, Callable[[Tx, dict[str, Any]], dict[str, Any] | None]]
# Told how many steps are done, and how many there are.
Progress = Callable[[int, int], None]

_LONGEST_BACK_OFF_SECONDS = 3600

logger = logging.getLogger(__name__)


def enqueue(tx: Tx, kind: str, payloads: Iterable[dict[str, Any]]) -> list[Job]:
    """The jobs exist if, and only if, the transaction that called for them commits."""
    queued = [
        Job(project_id=tx.project.id, kind=kind, payload=payload, due_at=now())
        for payload in payloads
    ]
    tx.session.add_all(queued)
    return queued


def finish_after_commit(tx: Tx, handlers: Handlers, queued: Sequence[Job]) -> None:
    """The commit stands if they fail, so that is no error to the caller. A worker tries again."""

    def work(store: Store) -> None:
        try:
            for job in queued:
                _finish(store, handlers, job.id)
        except Exception:
            logger.exception("A job failed after its commit, and is left to the background")

    tx.after_commit(work)


def finish(project: ProjectStore, handlers: Handlers, on_progress: Progress | None = None) -> None:
    """Do the project's jobs now, in short transactions, waiting for any that a worker holds."""
    with project.read() as tx:
        waiting = tx.values(
            sa.select(jobs.c.id)
            .where(jobs.c.project_id == tx.project.id, jobs.c.kind.in_(handlers))
            .order_by(jobs.c.id)
        )
    for done, job_id in enumerate(waiting, start=1):
        _finish(project.store, handlers, job_id)
        if on_progress:
            on_progress(done, len(waiting))


def _finish(store: Store, handlers: Handlers, job_id: int) -> None:
    query = sa.select(Job).where(jobs.c.id == job_id, jobs.c.kind.in_(handlers)).with_for_update()
    is_done = False
    while not is_done:
        with store.write() as session:
            job = session.scalar(query)
            is_done = job is None or _do(session, handlers, job)


def do_next(store: Store, handlers: Handlers) -> bool:
    """Do one job that is due, if there is one. A failed job is postponed, and blocks no other."""
    due = sa.select(Job).where(jobs.c.due_at <= now(), jobs.c.kind.in_(handlers))
    with claim_next(store, due.order_by(jobs.c.due_at, jobs.c.id)) as claim:
        if claim is None:
            return False
        session, job = claim
        try:
            with session.begin_nested():
                _do(session, handlers, job)
        except Exception as error:
            if outage_behind(error):
                raise
            logger.exception("Job %s (%s) failed, and will be tried again", job.id, job.kind)
            job.attempts += 1
            job.last_error = type(error).__name__
            job.due_at = now() + timedelta(seconds=min(2**job.attempts, _LONGEST_BACK_OFF_SECONDS))
    return True


def _do(session: Session, handlers: Handlers, job: Job) -> bool:
    """Whether the job is finished."""
    tx = lock_project(session, session.get_one(Project, job.project_id))
    if rest := handlers[job.kind](tx, job.payload):
        job.payload, job.due_at = rest, now()  # Behind the jobs that are waiting.
    else:
        session.delete(job)
    return not rest
