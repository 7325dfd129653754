"""Queue the re-grading of answers, now that `contains` has three results."""

import time
from itertools import groupby

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

# Each job holds the write lock while it reads this many replies.
_RUNS_A_JOB = 100
# Items that disagreed about an answer may now agree. The newest go first, as gates read those.
_GRADED = sa.text(
    "SELECT project_id, id FROM run WHERE text_dropped_at IS NULL AND (outcome = 'answered' "
    "AND (golden_verdict IN ('correct_answer', 'wrong_answer') OR golden_match = 'ambiguous') "
    # On a linked question, a label now holds for its repeats.
    "OR golden_item_id IN (SELECT linked_item_id FROM run WHERE linked_item_id IS NOT NULL)) "
    "ORDER BY project_id, id DESC"
)
_JOBS = sa.table(
    "job",
    *map(sa.column, ("project_id", "kind", "attempts", "due_at")),
    sa.column("payload", sa.JSON),
)


def upgrade() -> None:
    connection, jobs = op.get_bind(), []
    job = {"kind": "regrade_after_upgrade", "attempts": 0, "due_at": time.time_ns() // 1000}
    for project_id, rows in groupby(connection.execute(_GRADED), key=lambda row: row.project_id):
        ids = [row.id for row in rows]
        jobs += [
            job | {"project_id": project_id, "payload": {"run_ids": ids[at : at + _RUNS_A_JOB]}}
            for at in range(0, len(ids), _RUNS_A_JOB)
        ]
    if jobs:
        connection.execute(sa.insert(_JOBS), jobs)
