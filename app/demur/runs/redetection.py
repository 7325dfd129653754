"""Detecting stored runs again, after a project's phrases or demur's own rules have changed."""

from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from demur import grading
from demur.detection import Detector
from demur.grading.regrade import UPDATE_RUN
from demur.rules.vocabulary import REFUSALS, OutcomeSource
from demur.storage import jobs
from demur.storage.bodies import load_bodies
from demur.storage.dialect import in_list
from demur.storage.store import ProjectStore, Tx
from demur.storage.tables import jobs as queued
from demur.storage.tables import runs

_REDETECT = "redetect"
# Fewer than in a re-grading job, because each run's text is read while the lock is held.
_RUNS_PER_JOB = 200


@dataclass(frozen=True)
class Redetection:
    """`runs` were queued, and `waiting` of them are still to be done."""

    runs: int
    waiting: int


def redetect(project: ProjectStore, *, wait: bool = False) -> Redetection:
    with project.read() as tx:
        run_keys = tx.values(_detectable(tx).with_only_columns(runs.c.id).order_by(runs.c.id))
    with project.write() as tx:
        # A worker that holds a job is waiting for this transaction: waiting for it would deadlock.
        free = tx.values(_queued(tx).with_for_update(skip_locked=True))
        tx.session.execute(sa.delete(queued).where(in_list(tx.session, queued.c.id, free)))
        chunks = (
            run_keys[at : at + _RUNS_PER_JOB] for at in range(0, len(run_keys), _RUNS_PER_JOB)
        )
        payloads = ({"first": ids[0], "last": ids[-1], "runs": len(ids)} for ids in chunks)
        jobs.enqueue(tx, _REDETECT, payloads)
    if wait:
        jobs.finish(project, JOB_HANDLERS)
    return Redetection(len(run_keys), 0 if wait else len(run_keys))


def runs_waiting(tx: Tx) -> int:
    payloads = tx.values(_queued(tx).with_only_columns(queued.c.payload))
    return sum(payload["runs"] for payload in payloads)


def _redetect_range(tx: Tx, payload: dict[str, Any]) -> None:
    """Only the reported outcome changes here. In `regrade`, a label still overrides it."""
    rows = tx.rows(_detectable(tx).where(runs.c.id.between(payload["first"], payload["last"])))
    bodies = load_bodies(tx, [row.id for row in rows])
    detector = Detector(tx.project.refusal_phrases)
    changed = []
    for row in rows:
        body = bodies[row.id]
        columns = detector.report(body.posted, body.transcript).columns()
        if any(getattr(row, name) != value for name, value in columns.items()):
            changed.append({"key": row.id, **columns})
    tx.execute_many(UPDATE_RUN, changed)
    grading.regrade_in_turns(tx, [run["key"] for run in changed])


JOB_HANDLERS: jobs.Handlers = {_REDETECT: _redetect_range}


def _detectable(tx: Tx) -> sa.Select[Any]:
    """A posted outcome stays as it is, but a posted refusal's reason may have been inferred."""
    not_posted = runs.c.reported_outcome_source.is_distinct_from(OutcomeSource.POSTED.value)
    refusal = runs.c.reported_outcome.in_([outcome.value for outcome in REFUSALS])
    has_text = runs.c.text_dropped_at.is_(None)
    return sa.select(runs).where(runs.c.project_id == tx.project.id, has_text, not_posted | refusal)


def _queued(tx: Tx) -> sa.Select[Any]:
    return sa.select(queued.c.id).where(
        queued.c.project_id == tx.project.id, queued.c.kind == _REDETECT
    )
