"""The redaction that each run was stored with. A job that 0021 queues fills it in."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.add_column("run_body", sa.Column("redaction", sa.String(), nullable=True))
