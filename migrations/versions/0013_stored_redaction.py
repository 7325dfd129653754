"""The redaction that each run was stored with. A job that 0020 queues fills it in."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.add_column("run_body", sa.Column("redaction", sa.String(), nullable=True))
