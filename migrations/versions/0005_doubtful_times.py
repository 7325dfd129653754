"""An index of the runs whose time is doubtful."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

# Over 15 hours after the run was received, or over 20 years before, in microseconds.
DOUBTFUL = sa.text(
    "(started_at - received_at > 54000000000 OR received_at - started_at > 630720000000000)"
)


def upgrade() -> None:
    op.create_index(
        "ix_run_doubtful",
        "run",
        ["project_id", "started_at"],
        sqlite_where=DOUBTFUL,
        postgresql_where=DOUBTFUL,
    )
