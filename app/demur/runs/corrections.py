"""Where reviewers have corrected the detector."""

from dataclasses import dataclass

import sqlalchemy as sa

from demur.rules.vocabulary import BY_PEOPLE, Outcome, OutcomeSource
from demur.runs.redetection import runs_waiting
from demur.storage.bodies import load_bodies
from demur.storage.store import Tx
from demur.storage.tables import labels, runs

_DETECTED = [OutcomeSource.PROVIDER.value, OutcomeSource.TEXT.value]
_EXCERPT = 300


@dataclass(frozen=True)
class Correction:
    run_id: str
    detected: Outcome
    outcome: Outcome
    evidence: str | None
    excerpt: str


@dataclass(frozen=True)
class DetectionReport:
    """Counts of the reviewed runs whose outcome was detected, and of those that were corrected."""

    reviewed: int
    corrected: int
    corrections: list[Correction]
    waiting: int


def report_detection(tx: Tx, limit: int = 50) -> DetectionReport:
    """The newest corrections first."""
    is_corrected = runs.c.outcome_source == OutcomeSource.REVIEWER.value
    reviewed = sa.select(runs).where(
        # Labels are few, so starting from them avoids a scan of the runs.
        runs.c.id.in_(sa.select(labels.c.run_id).where(labels.c.project_id == tx.project.id)),
        runs.c.reported_outcome_source.in_(_DETECTED),
        runs.c.verdict_source.in_(map(str, BY_PEOPLE)) | is_corrected,
        ~runs.c.superseded,
    )
    counts = reviewed.with_only_columns(sa.func.count(), sa.func.count().filter(is_corrected))
    ((total, corrected),) = tx.rows(counts)
    rows = tx.rows(reviewed.where(is_corrected).order_by(runs.c.id.desc()).limit(limit))
    bodies = load_bodies(tx, [row.id for row in rows])
    corrections = [
        Correction(
            row.external_id,
            Outcome(row.reported_outcome),
            Outcome(row.outcome),
            row.outcome_evidence,
            (bodies[row.id].transcript.output or "")[:_EXCERPT],
        )
        for row in rows
    ]
    return DetectionReport(total, corrected, corrections, runs_waiting(tx))
